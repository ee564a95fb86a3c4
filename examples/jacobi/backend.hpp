#pragma once

#include <memory>
#include <string>

#include "jacobi/options.hpp"
#include "jacobi/problem.hpp"

namespace jacobi {

class ranks;

using host_array = std::unique_ptr<double[], void (*)(double*)>;

// Two copies of one slab, `current` and `next`, and the kernels that work on them. A call that
// hands something to the host waits for it; the others may return before their work is done.
class backend {
 public:
  virtual ~backend() = default;

  [[nodiscard]] virtual char const* name() const = 0;
  [[nodiscard]] virtual std::string hardware() const = 0;

  virtual void fill(initial_state state) = 0;
  // Both compute `rows` of `next` from `current`, and queue the residual of their last iteration.
  virtual void sweep(row_range rows) = 0;
  virtual void blocked_pass(row_range rows, pass order) = 0;
  // The oldest in the queue, which has room for `longest_queue`. That of a skipped pass means
  // nothing.
  virtual double take_residual() = 0;
  // Two ways to make `next` current.
  virtual void copy_back() = 0;
  virtual void swap() = 0;
  // The yardstick for bandwidth: the platform's own copy, of all of `current` to `next`.
  virtual void plain_copy() = 0;
  virtual void wait() = 0;

  // Memory that the transfers below reach at full speed.
  virtual host_array allocate_on_host(index_t count) = 0;
  // These two run beside the kernels, so wait first for any kernel that writes the rows.
  virtual void read_rows(row_range rows, double* host) = 0;
  virtual void write_rows(row_range rows, double const* host) = 0;
  virtual void pack(sample cells) = 0;
  virtual void read_packed(index_t count, double* host) = 0;
  // What `pack` wrote, in the back end's own memory.
  [[nodiscard]] virtual double const* packed() const = 0;
};

struct backend_plan {
  bool on_gpu;
  partition split;
};

// Settles the processor, the size and the split, alike on all ranks.
backend_plan plan_backend(options const& chosen, ranks& job);

// Throws if the grids, with the snapshots' buffers, would not fit in memory.
std::unique_ptr<backend> make_backend(backend_plan const& plan, options const& chosen,
                                      ranks const& job);

}  // namespace jacobi
