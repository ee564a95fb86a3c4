#include "live/course_reader.hpp"

namespace x3d2::prof {

course course_of(live::header const& header, live::statistic const& sums,
                 live::course const* kept) {
  if (sums.slice_last_ns == 0) return {};
  live::course const from = kept ? *kept : live::course{};
  course_grid const& grid = from.grid;
  if (grid.size > course_grid::capacity || grid.width_log2 >= 64) return {};
  course read;
  for (std::uint32_t index = 0; index < grid.size; ++index) {
    read.add(grid.begin_ns() + index * grid.width_ns(), grid.width_log2, from.slices[index]);
  }
  // The thread was caught, or killed, as it moved the slices.
  if (read.sum().calls != from.sum.calls) return {};

  std::uint64_t const latest_ns = elapsed(from.sum.total_ns, sums.total_ns);
  read.add(elapsed(header.run_start_ns, sums.slice_last_ns), grid.width_log2,
           {elapsed(from.sum.calls, sums.count), latest_ns,
            std::min(latest_ns, elapsed(from.sum.queued_ns, sums.all_queued_ns))});
  return read;
}

}  // namespace x3d2::prof
