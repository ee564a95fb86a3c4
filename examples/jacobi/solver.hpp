#pragma once

#include "jacobi/backend.hpp"
#include "jacobi/options.hpp"
#include "jacobi/problem.hpp"

namespace jacobi {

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

  // One or more iterations that have been launched. Each kernel queues a residual.
  struct step {
    int iterations;
    int kernels = 0;
  };

  void fused_iteration();
  // Calls `launch` for each range of rows, and makes the result current.
  template <class Launch>
  step start_step(char const* name, int iterations, Launch launch);
  double residual_of(step started);
  [[nodiscard]] bool running() const;
  [[nodiscard]] int depth_of_pass_after(index_t done) const;
  void advance(int iterations, double residual);

  options const& chosen_;
  slab mine_;
  int halo_;
  backend& grid_;
  ranks& job_;
  snapshots& archive_;
  console& screen_;
  host_array staging_{nullptr, nullptr};  // for halos
  outcome so_far_{};
};

}  // namespace jacobi
