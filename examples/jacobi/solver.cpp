#include "jacobi/solver.hpp"

#include <algorithm>
#include <array>
#include <chrono>
#include <limits>
#include <queue>
#include <x3d2/nvtx.hpp>

#include "jacobi/backend.hpp"
#include "jacobi/console.hpp"
#include "jacobi/io/snapshots.hpp"
#include "jacobi/ranks.hpp"

namespace jacobi {

namespace nvtx = x3d2::nvtx;

namespace {

// The least that a pass moves: it reads each inner cell of its rows once, and writes it once.
auto bytes_of_rows(slab const& mine, index_t rows) {
  return nvtx::bytes{rows * (mine.nx - 2) * 2 * index_t{sizeof(double)}};
}

auto bytes_of_a_pass(slab const& mine) { return bytes_of_rows(mine, mine.updated.count); }

template <class Work>
double seconds_for(backend& grid, ranks& job, Work work) {
  grid.wait();
  job.barrier();
  auto const start = std::chrono::steady_clock::now();
  work();
  grid.wait();
  job.barrier();
  return std::chrono::duration<double>{std::chrono::steady_clock::now() - start}.count();
}

}  // namespace

solver::solver(options const& chosen, partition const& split, backend& grid, ranks& job,
               snapshots& archive, console& screen)
    : chosen_{chosen},
      mine_{split.slab_of(job.rank())},
      halo_{split.halo},
      grid_{grid},
      job_{job},
      archive_{archive},
      screen_{screen} {
  if (job.size() > 1) staging_ = grid.allocate_on_host(2 * mine_.nx * halo_);
}

// The textbook form: each iteration moves the grid through memory twice.
void solver::reference() {
  while (running()) {
    if (job_.size() > 1) grid_.wait();  // for the copy back
    job_.exchange_halos(grid_, mine_, 1, staging_.get());

    nvtx::scoped_range update{"loop1", bytes_of_a_pass(mine_)};
    grid_.sweep(mine_.updated);
    double const residual = grid_.take_residual();
    update.end();

    nvtx::scoped_range copy{"loop2", bytes_of_a_pass(mine_)};
    grid_.copy_back();
    copy.end();

    so_far_.memory_passes += 2;
    advance(1, job_.largest_residual(residual));
  }
}

// loop2 computes nothing: swapping two pointers does its job.
void solver::fused() {
  while (running()) fused_iteration();
}

// A pass reports only its last residual. That is enough, as the residual of this iteration never
// grows, apart from rounding. A pass that ends at or near the tolerance may have run past the
// stop, so it is dropped, its input being intact, and single iterations take over.
//
// The next passes are queued before that residual is known, so that a GPU never waits for the host.
// They would overwrite that input, so each first looks at the residual itself, and then does
// nothing. With several ranks only the host learns the whole residual, so no pass is queued early.
void solver::blocked() {
  // No cell exceeds 1, so one iteration's roundings add less than 4 epsilon to the residual.
  double const near_the_end =
      chosen_.tolerance + halo_ * 4 * std::numeric_limits<double>::epsilon();
  std::size_t const most_queued = job_.size() == 1 ? chosen_.queue : 1;

  std::queue<step> queued;
  index_t planned = 0;  // the iterations done or queued
  while (running()) {
    if (queued.empty()) planned = so_far_.iterations;
    int const depth = depth_of_pass_after(planned);
    bool const snapshot_first = planned > so_far_.iterations && archive_.is_due(planned);
    if (depth > 1 && queued.size() < most_queued && !snapshot_first) {
      pass const order{depth, queued.empty() ? pass::never : near_the_end};
      queued.push(start_step("blocked_pass", depth,
                             [&](row_range rows) { grid_.blocked_pass(rows, order); }));
      planned += depth;
    } else if (queued.empty()) {
      fused_iteration();
    } else {
      double const residual = residual_of(queued.front());
      ++so_far_.memory_passes;
      if (residual <= near_the_end) break;
      advance(queued.front().iterations, residual);
      queued.pop();
    }
  }

  if (queued.size() % 2 == 1) grid_.swap();  // back to the input of the dropped pass
  for (std::size_t skipped = 1; skipped < queued.size(); ++skipped) grid_.take_residual();
  fused();
}

void solver::fused_iteration() {
  step const started = start_step("sweep", 1, [&](row_range rows) { grid_.sweep(rows); });
  ++so_far_.memory_passes;
  advance(1, residual_of(started));
}

// The interior needs no halo, so a GPU computes it while the halos travel. The rows at the edges
// come last.
template <class Launch>
solver::step solver::start_step(char const* name, int iterations, Launch launch) {
  row_range const all = mine_.updated;
  index_t const top = job_.rank() > 0 ? iterations : 0;
  index_t const bottom =
      job_.rank() < job_.size() - 1 ? std::min<index_t>(iterations, all.count - top) : 0;
  row_range const interior{all.first + top, all.count - top - bottom};
  step started{iterations};
  auto const launch_any = [&](row_range rows) {
    if (rows.count == 0) return;
    launch(rows);
    ++started.kernels;
  };

  nvtx::scoped_range range{name, bytes_of_rows(mine_, interior.count)};
  launch_any(interior);
  range.end();
  if (job_.size() > 1) {
    job_.exchange_halos(grid_, mine_, iterations, staging_.get());
    nvtx::scoped_range edges{"edge_rows", bytes_of_rows(mine_, top + bottom)};
    launch_any({all.first, top});
    launch_any({interior.end(), bottom});
  }
  grid_.swap();
  return started;
}

double solver::residual_of(step started) {
  double largest = 0;
  for (int n = 0; n < started.kernels; ++n) largest = std::max(largest, grid_.take_residual());
  return job_.largest_residual(largest);
}

bool solver::running() const {
  bool const converged = so_far_.iterations > 0 && so_far_.residual <= chosen_.tolerance;
  return so_far_.iterations < chosen_.iterations && !converged;
}

// A pass must end wherever a residual is printed or a snapshot is due.
int solver::depth_of_pass_after(index_t done) const {
  return static_cast<int>(
      std::min({index_t{halo_}, chosen_.iterations - done, console::iterations_until_due(done),
                archive_.iterations_until_due(done)}));
}

void solver::advance(int iterations, double residual) {
  so_far_.iterations += iterations;
  so_far_.residual = residual;
  nvtx::counter("residual", residual);
  screen_.show_progress(so_far_);
  archive_.take_if_due(so_far_.iterations);
}

void solver::main_loop(kernel which) {
  nvtx::scoped_range range{"main_loop"};
  switch (which) {
    case kernel::reference:
      return reference();
    case kernel::fused:
      return fused();
    case kernel::blocked:
      return blocked();
  }
}

outcome solver::solve(kernel which) {
  auto const from_the_start = [&] {
    so_far_ = {which};
    grid_.fill(chosen_.init);
    so_far_.seconds = seconds_for(grid_, job_, [&] { main_loop(which); });
    archive_.finish();
    return so_far_;
  };
  // A lone kernel's main_loop is at the top level, where `x3d2-prof diff` pairs it with another's.
  if (chosen_.kernels.size() == 1) return from_the_start();
  nvtx::scoped_range label{name_of(which)};
  return from_the_start();
}

double solver::time_plain_copy() {
  nvtx::scoped_range range{"plain_copy"};
  grid_.fill(initial_state::random);
  // Back to back, so that the wait at the end hardly counts against the yardstick.
  constexpr int copies = 8;
  std::array<double, 5> times{};
  for (double& time : times) {
    time = seconds_for(grid_, job_, [&] {
      for (int copy = 0; copy < copies; ++copy) grid_.plain_copy();
    });
  }
  std::sort(times.begin(), times.end());
  return times[times.size() / 2] / copies;
}

}  // namespace jacobi
