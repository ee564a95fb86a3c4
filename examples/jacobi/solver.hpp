#pragma once

#include "jacobi/options.hpp"
#include "jacobi/problem.hpp"

namespace jacobi {

class backend;
class console;
class ranks;
class snapshots;

struct outcome {
  kernel which;
  index_t iterations = 0;
  double residual = 0;
  index_t memory_passes = 0;  // how often the grid was read and written
  double seconds = 0;
};

// The three main loops. They are the same for every back end and any number of ranks.
class solver {
 public:
  solver(options const& chosen, partition const& split, backend& grid, ranks& job,
         snapshots& archive, console& screen);

  // Starts from the initial state, and leaves the answer in the back end.
  outcome solve(kernel which);
  // The median time of one plain copy of the grid, which it overwrites.
  double time_plain_copy();

 private:
  void main_loop(kernel which);
  void reference();
  void fused();
  void blocked();

  double fused_iteration();
  [[nodiscard]] bool running() const;
  [[nodiscard]] int next_pass_depth() const;
  void advance(int iterations, double residual);

  options const& chosen_;
  slab mine_;
  int halo_;
  backend& grid_;
  ranks& job_;
  snapshots& archive_;
  console& screen_;
  outcome so_far_{};
};

}  // namespace jacobi
