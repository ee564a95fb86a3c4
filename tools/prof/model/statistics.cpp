#include "model/statistics.hpp"

#include <algorithm>
#include <cmath>

#include "common/buckets.hpp"

namespace x3d2::prof {
namespace {

// The duration of the instance that is `rank` from the shortest, counted from 1.
double ranked(statistics const& of, std::uint64_t rank) {
  auto const least = static_cast<double>(of.least_ns());
  auto const most = static_cast<double>(of.max_ns);
  if (rank <= 1) return least;
  if (rank >= of.durations.count()) return most;
  return std::clamp(of.durations.ranked_ns(rank), least, most);
}

}  // namespace

void statistics::add(statistics const& other) {
  std::uint64_t const floors_ns = floor_ns() + other.floor_ns();
  count += other.count;
  open += other.open;
  on_main_thread += other.on_main_thread;
  total_ns += other.total_ns;
  self_ns += other.self_ns;
  recursive_ns += other.recursive_ns;
  min_ns = std::min(min_ns, other.min_ns);
  max_ns = std::max(max_ns, other.max_ns);
  slower_callers_ns = elapsed(count * least_ns(), floors_ns);
  paused.add(other.paused);
  recursions += other.recursions;
  squares += other.squares;
  durations.add(other.durations);
  over_time.add(other.over_time);
  payload.add(other.payload);
  units.add(other.units);
  gpu.add(other.gpu);
  for (auto const& [which, share] : other.categories) {
    categories[which].count += share.count;
    categories[which].total_ns += share.total_ns;
  }
}

void statistics::add_call(std::uint64_t ns) {
  ++count;
  total_ns += ns;
  min_ns = std::min(min_ns, ns);
  max_ns = std::max(max_ns, ns);
  squares += static_cast<double>(ns) * static_cast<double>(ns);
  durations.add_one(buckets::index_of(ns));
}

void statistics::add_open(std::uint64_t ns) {
  add_call(ns);
  ++open;
}

double statistics::mean_ns() const {
  return count == 0 ? 0 : static_cast<double>(total_ns) / static_cast<double>(count);
}

double statistics::deviation_ns() const {
  if (count < 2) return 0;
  double const spread = squares - static_cast<double>(total_ns) * mean_ns();
  return std::sqrt(std::max(spread, 0.0) / static_cast<double>(count - 1));
}

double statistics::median_ns() const {
  std::uint64_t const timed = durations.count();
  return (ranked(*this, (timed + 1) / 2) + ranked(*this, timed / 2 + 1)) / 2;
}

double statistics::p99_ns() const {
  std::uint64_t const timed = durations.count();
  return ranked(*this, timed - timed / 100);
}

}  // namespace x3d2::prof
