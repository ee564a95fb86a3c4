#pragma once

#include <chrono>
#include <optional>
#include <string>

#include "jacobi/options.hpp"
#include "jacobi/solver.hpp"

namespace jacobi {

// What a run prints: results on standard output and, on a terminal, progress on standard error.
// Only the root rank prints.
class console {
 public:
  console(options const& chosen, partition const& split, backend const& grid, ranks const& job);
  ~console() { erase_progress(); }
  console(console const&) = delete;
  console& operator=(console const&) = delete;

  // Iterations 0, 100, 200, ... print their residual.
  static index_t iterations_until_due(index_t done) { return ceil_div(done, 100) * 100 + 1 - done; }

  void show_progress(outcome const& so_far);
  void show_result(outcome const& result, std::optional<double> seconds_per_copy);

 private:
  void print(std::string const& line);
  void erase_progress();

  options const& chosen_;
  partition split_;
  char const* backend_name_;
  bool prints_;
  bool draws_progress_;
  bool progress_is_drawn_ = false;
  std::chrono::steady_clock::time_point next_redraw_;
};

}  // namespace jacobi
