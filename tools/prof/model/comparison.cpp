#include "model/comparison.hpp"

#include <algorithm>
#include <functional>

namespace x3d2::prof {
namespace {

constexpr std::uint64_t fewest_calls_for_a_median = 10;

// A longer call is likely to span the end of a time slice.
constexpr double longest_undisturbed_call_ns = 2e6;

struct trial {
  profile const* whole;
  row_tree tree;
  double divisor, undisturbed;
  std::vector<statistics const*>
      by_row{};  ///< Of the comparison's tree. Null if it lacks the range.
};

change change_of(std::vector<trial> const& trials, std::size_t first_after,
                 std::function<double(trial const&)> const& measure) {
  std::vector<double> before, after;
  for (std::size_t index = 0; index < trials.size(); ++index) {
    (index < first_after ? before : after).push_back(measure(trials[index]));
  }
  return {repeats{std::move(before)}, repeats{std::move(after)}};
}

double typical_ns(statistics const& of) {
  std::uint64_t const timed = of.durations.count();
  if (timed < fewest_calls_for_a_median || of.recursive_ns != 0) return 0;
  double const median = of.median_ns();
  return median > longest_undisturbed_call_ns ? 0 : static_cast<double>(timed) * median;
}

double undisturbed_share(profile const& whole) {
  std::uint64_t const ns = whole.run.duration_ns * std::max<std::size_t>(whole.ranks.size(), 1);
  return ns == 0 ? 1 : ratio(whole.run.scheduled.undisturbed_ns(ns), ns);
}

range_change range_change_of(std::vector<trial> const& trials, std::size_t first_after,
                             std::size_t row) {
  auto const over_trials = [&](auto figure) {
    return change_of(trials, first_after, [&](trial const& each) {
      statistics const* const measured = each.by_row[row];
      return measured ? static_cast<double>(figure(*measured)) / each.divisor : 0;
    });
  };
  return {over_trials([](statistics const& of) { return of.count; }),
          over_trials([](statistics const& of) { return of.inclusive_ns(); }),
          over_trials([](statistics const& of) { return of.gpu.total_ns(); }),
          over_trials([](statistics const& of) { return of.gpu.idle_ns; }),
          change_of(trials, first_after,
                    [&](trial const& each) {
                      statistics const* const measured = each.by_row[row];
                      return measured ? static_cast<double>(measured->inclusive_ns()) /
                                            each.divisor * each.undisturbed
                                      : 0;
                    }),
          over_trials(typical_ns)};
}

std::vector<profile const*> all_runs(experiment const& before, experiment const& after) {
  std::vector<profile const*> runs;
  for (auto const* side : {&before, &after}) {
    for (profile const& each : *side) runs.push_back(&each);
  }
  return runs;
}

std::vector<std::optional<int>> ranks_of(profile const& whole) {
  if (whole.ranks.empty()) return {whole.run.rank};
  std::vector<std::optional<int>> ranks;
  ranks.reserve(whole.ranks.size());
  for (auto const& each : whole.ranks) ranks.push_back(each.run.rank);
  std::sort(ranks.begin(), ranks.end());
  return ranks;
}

}  // namespace

bool comparison::has_common_range() const {
  return std::any_of(ranges.begin(), ranges.end(),
                     [](auto const& each) { return each.was_there() && each.is_there(); });
}

comparison compare(experiment const& before, experiment const& after, bool by_name) {
  auto const runs = all_runs(before, after);
  comparison result;
  result.per_rank =
      std::none_of(runs.begin(), runs.end(), [](auto const* each) { return each->ranks.empty(); });
  bool const all_know_queueing = std::all_of(runs.begin(), runs.end(), [](auto const* each) {
    return each->run.scheduled.running_ns != 0;
  });
  std::vector<trial> trials;
  trials.reserve(runs.size());
  for (profile const* each : runs) {
    trial& added =
        trials.emplace_back(trial{each, by_name ? each->tree.flattened() : each->tree,
                                  result.per_rank ? static_cast<double>(each->ranks.size()) : 1,
                                  all_know_queueing ? undisturbed_share(*each) : 1});
    auto const places = result.tree.merge(added.tree);
    added.by_row.resize(result.tree.rows.size());
    for (std::size_t index = 0; index < places.size(); ++index) {
      auto const& row = added.tree.rows[index];
      if (is_range(row.of) && row.measured.count != 0) added.by_row[places[index]] = &row.measured;
    }
  }
  for (auto& each : trials) each.by_row.resize(result.tree.rows.size());
  for (std::size_t row = 0; row < result.tree.rows.size(); ++row) {
    result.ranges.push_back(range_change_of(trials, before.size(), row));
  }
  result.run_ns = change_of(trials, before.size(), [](trial const& each) {
    return static_cast<double>(each.whole->run.profiled_ns());
  });
  result.undisturbed_run_ns = change_of(trials, before.size(), [](trial const& each) {
    return static_cast<double>(each.whole->run.profiled_ns()) * each.undisturbed;
  });
  result.cpu_ns = change_of(trials, before.size(), [](trial const& each) {
    return each.whole->run.window_ns ? 0
                                     : static_cast<double>(each.whole->run.cpu_ns) / each.divisor;
  });
  result.profiled_ns = change_of(trials, before.size(), [](trial const& each) {
    return static_cast<double>(each.whole->profiled_ns()) / each.divisor;
  });
  return result;
}

differences differences_of(experiment const& before, experiment const& after) {
  auto const runs = all_runs(before, after);
  differences found;
  for (profile const* each : runs) {
    profile const& first = *runs[0];
    found.command |= each->run.command != first.run.command;
    found.ranks |=
        ranks_of(*each) != ranks_of(first) || each->run.world_size != first.run.world_size;
    found.filter |= each->run.filter != first.run.filter;
    found.window |= each->run.capture != first.run.capture;
  }
  return found;
}

}  // namespace x3d2::prof
