#pragma once

#include "jacobi/options.hpp"
#include "jacobi/problem.hpp"

namespace jacobi {

class backend;
class ranks;

// --output and --image. The root writes both, and never holds the whole grid.
class final_grid {
 public:
  // Throws if either file could not be written.
  final_grid(options const& chosen, partition const& split, backend& grid, ranks& job);

  void write();

 private:
  void write_grid();
  void write_image();
  template <class Receiver>
  void stream_rows_to_root(index_t stride, Receiver receive);

  options const& chosen_;
  partition split_;
  backend& grid_;
  ranks& job_;
};

}  // namespace jacobi
