#include "jacobi/console.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include "common/messages.hpp"
#include "jacobi/backend.hpp"
#include "jacobi/ranks.hpp"

namespace jacobi {

console::console(options const& chosen, partition const& split, backend const& grid,
                 ranks const& job)
    : chosen_{chosen},
      split_{split},
      backend_name_{grid.name()},
      prints_{job.is_root()},
      draws_progress_{prints_ && isatty(STDERR_FILENO) != 0} {
  if (chosen.json) return;
  print(fmt::format("Jacobi on {} x {} cells, {} ({}){}", split.nx, split.ny, grid.name(),
                    grid.hardware(), job.size() > 1 ? fmt::format(", {} ranks", job.size()) : ""));
}

void console::show_progress(outcome const& so_far) {
  index_t const latest = so_far.iterations - 1;
  if (!chosen_.json && iterations_until_due(latest) == 1) {
    print(fmt::format("{:7}  {:.16e}", latest, so_far.residual));
  }
  if (!draws_progress_) return;
  auto const now = std::chrono::steady_clock::now();
  if (now < next_redraw_) return;
  next_redraw_ = now + std::chrono::milliseconds{100};
  fmt::print(stderr, "\r{}: iteration {} of {} ({} %), residual {:.2e}\x1b[K",
             name_of(so_far.which), so_far.iterations, chosen_.iterations,
             100 * so_far.iterations / chosen_.iterations, so_far.residual);
  progress_is_drawn_ = true;
}

void console::show_result(outcome const& result, std::optional<double> seconds_per_copy) {
  auto const giga_per_second = [](index_t count, double each, double seconds) {
    return count == 0 ? 0.0 : static_cast<double>(count) * each / seconds / 1e9;
  };
  constexpr double read_and_written = 2 * sizeof(double);
  auto const inner_cells = static_cast<double>((split_.nx - 2) * (split_.ny - 2));
  double const gcells = giga_per_second(result.iterations, inner_cells, result.seconds);

  std::string line =
      chosen_.json
          ? fmt::format(R"("kernel": "{}", "backend": "{}", "iterations": {}, "residual": {}, )"
                        R"("seconds": {}, "gcells_per_second": {})",
                        name_of(result.which), backend_name_, result.iterations, result.residual,
                        result.seconds, gcells)
          : fmt::format("{}: {} iterations, residual {:.16e}, {:.3f} s, {:.2f} Gcell/s",
                        name_of(result.which), result.iterations, result.residual, result.seconds,
                        gcells);
  if (seconds_per_copy) {
    double const moved =
        giga_per_second(result.memory_passes, inner_cells * read_and_written, result.seconds);
    double const copied =
        giga_per_second(split_.nx * split_.ny, read_and_written, *seconds_per_copy);
    line += chosen_.json ? fmt::format(R"(, "gbytes_per_second": {}, "copy_gbytes_per_second": {})",
                                       moved, copied)
                         : fmt::format("\n  {:.1f} GB/s, {:.1f} % of a plain copy's {:.1f} GB/s",
                                       moved, 100 * moved / copied, copied);
  }
  print(chosen_.json ? "{" + line + "}" : line);
}

void console::print(std::string const& line) {
  erase_progress();
  if (prints_) examples::print_line(line);
}

void console::erase_progress() {
  if (progress_is_drawn_) std::fputs("\r\x1b[K", stderr);
  progress_is_drawn_ = false;
}

}  // namespace jacobi
