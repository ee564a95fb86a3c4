#include "model/evidence.hpp"

#include <algorithm>
#include <utility>

namespace x3d2::prof {
namespace {

constexpr std::uint64_t fewest_rounds = 5;

}  // namespace

start_up::start_up(row_tree const& flat, run_description const& run) {
  std::pair<std::uint64_t, std::uint64_t> longest;
  for (auto const& row : flat.rows) {
    statistics const& of = row.measured;
    course const& calls = of.over_time;
    std::pair const weight{of.gpu.total_ns() + of.gpu.other_threads_ns, of.inclusive_ns()};
    // What each of many ranks or threads does once has many calls too, but they end together.
    bool const lasts = is_notable_delay(static_cast<double>(calls.size() * calls.slice_ns()), run);
    bool const repeats =
        of.count >= fewest_rounds * static_cast<unsigned>(run.world_size.value_or(1));
    if (!repeats || calls.empty() || !(lasts || weight.first != 0) || weight <= longest) continue;
    longest = weight;
    end_ns_ = calls.begin_ns() + std::max<std::size_t>(calls.size() / 8, 1) * calls.slice_ns();
  }
  feeds_gpu_ = longest.first != 0;
}

bool start_up::includes(statistics const& range, std::uint64_t callers) const {
  course const& calls = range.over_time;
  return range.open == 0 && !calls.empty() &&
         calls.begin_ns() + (calls.size() - 1) * calls.slice_ns() < end_ns_ &&
         (feeds_gpu_ || range.count < fewest_rounds * callers);
}

}  // namespace x3d2::prof
