#include "model/missing_pop.hpp"

#include <algorithm>
#include <map>

namespace x3d2::prof {
namespace {

// A recursion goes deeper into the machine's stack, unless the compiler has inlined it or an
// interpreter runs it. A thread that was caught in mid-run may be in one of those, so it takes a
// depth that few recursions reach.
constexpr std::uint64_t most_inlined_levels = 16;
constexpr std::uint64_t fewest_when_ended = 3;
constexpr std::uint64_t fewest_in_mid_run = 100;

// Of the ranges that repeat most in a path, the outermost is the loop whose body lacks the pop.
missing_pop most_repeated(call_path const& path) {
  std::map<label, std::uint64_t> repeats;
  for (label const& each : path) ++repeats[each];
  missing_pop most;
  for (label const& each : path) {
    if (repeats[each] > most.times_open) most = {each, repeats[each]};
  }
  return most;
}

}  // namespace

std::vector<missing_pop> find_missing_pops(profile const& measured) {
  std::map<label, std::uint64_t> deepest;
  std::map<label, std::uint64_t> recursions;
  for (auto const& row : measured.tree.rows) {
    if (row.measured.recursions != 0) recursions[row.id] += row.measured.recursions;
  }
  auto const examine = [&](call_path const& path, std::uint64_t fewest, std::uint64_t repeats) {
    auto const [range, times] = most_repeated(path);
    if (recursions[range] * most_inlined_levels >= times) return;
    if (times >= fewest) deepest[range] = std::max(deepest[range], times + repeats);
  };
  bool const has_ended = measured.run.end.how == ending::way::exited && measured.run.end.code == 0;
  for (auto const& each : measured.open) {
    examine(each.path, has_ended ? fewest_when_ended : fewest_in_mid_run, each.repeats);
  }
  for (auto const& each : measured.imbalances) {
    if (!each.surplus_pop) examine(each.path, fewest_when_ended, 0);
  }

  std::vector<missing_pop> found;
  found.reserve(deepest.size());
  for (auto const& [range, times] : deepest) found.push_back({range, times});
  std::stable_sort(found.begin(), found.end(), [](auto const& left, auto const& right) {
    return left.times_open > right.times_open;
  });
  return found;
}

}  // namespace x3d2::prof
