#include "model/gate.hpp"

#include <algorithm>

#include "model/job_check.hpp"
#include "model/work.hpp"

namespace x3d2::prof {
namespace {

// Tiny ranges are mostly noise, and so is the start of a process.
constexpr double least_share_of_run = 0.01;
constexpr double least_range_growth_ns = 1e6;
constexpr double least_run_growth_ns = 10e6;

bool is_over_limit(change const& ns, double percent, double floor_ns) {
  return ns.before.median() != 0 && ns.difference() >= floor_ns &&
         100 * ns.difference() > percent * ns.before.median();
}

void judge_time(verdict& into, slowdown const& seen, double floor_ns) {
  if (!is_over_limit(seen.ns, into.percent, floor_ns)) return;
  (grew_beyond_chance(seen.ns) ? into.slower : into.within_noise).push_back(seen);
}

verdict judge_ranges(comparison const& compared, double percent) {
  verdict result{
      percent,
      std::max(least_share_of_run * compared.profiled_ns.before.median(), least_range_growth_ns),
      tells_noise_from_change(compared.run_ns)};
  for (std::size_t row = 0; row < compared.ranges.size(); ++row) {
    range_change const& range = compared.ranges[row];
    if (!range.was_there() || !range.is_there()) continue;
    slowdown const host{compared.tree.path_of(row), slowdown::measure::host_time, range.host_ns};
    // A rank that got quicker waits longer for the others, and the job is none the slower.
    double const certain_ns = range.host_ns.difference() - range.may_wait_ns.difference();
    if (!is_over_limit(host.ns, percent, result.floor_ns) ||
        100 * certain_ns > percent * host.ns.before.median() ||
        compared.in_ranges_ns.difference() >= host.ns.difference() / 2) {
      judge_time(result, host, result.floor_ns);
    } else {
      result.only_waiting.push_back(host);
    }
    judge_time(result, {host.range, slowdown::measure::gpu_time, range.gpu_ns}, result.floor_ns);
  }
  return result;
}

}  // namespace

verdict judge(comparison const& shown, comparison const& by_name, double percent) {
  verdict result = judge_ranges(shown, percent);
  if (result.slower.empty()) {
    verdict moved = judge_ranges(by_name, percent);
    if (!moved.slower.empty()) result = std::move(moved);
  }
  judge_time(result, {{}, slowdown::measure::host_time, shown.run_ns},
             std::max(least_share_of_run * shown.run_ns.before.median(), least_run_growth_ns));
  return result;
}

std::vector<label> missing_ranges(comparison const& by_name) {
  std::vector<label> gone;
  for (std::size_t row = 0; row < by_name.ranges.size(); ++row) {
    label const& name = by_name.tree.rows[row].id;
    if (by_name.ranges[row].was_there() && !by_name.ranges[row].is_there() && !is_mpi_call(name)) {
      gone.push_back(name);
    }
  }
  return gone;
}

std::optional<unfit> why_unfit(experiment const& before, experiment const& after) {
  bool any_job = false, any_missing = false;
  for (auto const* side : {&before, &after}) {
    for (profile const& each : *side) {
      if (!each.run.end.succeeded()) return unfit::failed;
      if (each.run.incomplete) return unfit::incomplete;
      job_check const check = check_job(each.ranks);
      if (!check.repeated.empty()) return unfit::repeated_ranks;
      any_job |= !each.ranks.empty();
      any_missing |= each.ranks.empty() ? each.run.world_size > 1 : !check.missing.empty();
    }
  }
  if (any_job && any_missing && differences_of(before, after).ranks) return unfit::missing_ranks;
  return {};
}

}  // namespace x3d2::prof
