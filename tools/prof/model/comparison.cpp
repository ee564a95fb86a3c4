#include "model/comparison.hpp"

#include <algorithm>
#include <functional>

#include "model/work.hpp"

namespace x3d2::prof {
namespace {

struct trial {
  profile const* whole;
  row_tree tree;
  double divisor;
  std::vector<std::uint64_t> may_wait_ns{};        ///< By row of `tree`.
  std::vector<std::optional<std::size_t>> rows{};  ///< For each of the comparison's, if it has it.
};

change change_of(std::vector<trial> const& trials, std::size_t first_after,
                 std::function<double(trial const&)> const& measure) {
  std::vector<double> before, after;
  for (std::size_t index = 0; index < trials.size(); ++index) {
    (index < first_after ? before : after).push_back(measure(trials[index]));
  }
  return {repeats{std::move(before)}, repeats{std::move(after)}};
}

std::vector<std::uint64_t> possible_waits(trial const& of, bool by_name) {
  profile const& whole = *of.whole;
  std::vector<std::uint64_t> waits(of.tree.rows.size());
  if (has_mpi_calls(whole.tree)) {
    auto const splitter = by_name ? time_splitter{whole.tree, of.tree} : time_splitter{whole.tree};
    for (auto const& [row, split] : splitter.of_all()) waits[row] = split.mpi_ns;
  } else if (whole.ranks.size() > 1 || whole.run.world_size > 1) {
    for (std::size_t row = 0; row < waits.size(); ++row) {
      waits[row] = of.tree.rows[row].measured.inclusive_ns();
    }
  }
  return waits;
}

double in_ranges_ns(trial const& of) {
  std::uint64_t sum = of.whole->main_thread.outside_ranges_ns;
  for (auto const& row : of.whole->tree.rows) {
    if (row.parent == row_tree::root && is_range(row.of)) sum += row.measured.total_ns;
    if (is_mpi_start_up(row.id)) sum -= row.measured.total_ns;
  }
  return static_cast<double>(sum) / of.divisor;
}

range_change range_change_of(std::vector<trial> const& trials, std::size_t first_after,
                             std::size_t row) {
  auto const over_trials = [&](auto figure) {
    return change_of(trials, first_after, [&](trial const& each) {
      auto const own = each.rows[row];
      return own ? static_cast<double>(figure(each.tree.rows[*own].measured)) / each.divisor : 0;
    });
  };
  return {over_trials([](statistics const& of) { return of.count; }),
          over_trials([](statistics const& of) { return of.inclusive_ns(); }),
          over_trials([](statistics const& of) { return of.gpu.total_ns(); }),
          over_trials([](statistics const& of) { return of.gpu.idle_ns; }),
          change_of(trials, first_after, [&](trial const& each) {
            auto const own = each.rows[row];
            return own ? static_cast<double>(each.may_wait_ns[*own]) / each.divisor : 0;
          })};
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

bool comparison::is_comparable() const {
  auto const is_common = [](auto const& each) { return each.was_there() && each.is_there(); };
  auto const is_own_range = [](auto const& row) {
    return is_range(row.of) && !is_mpi_call(row.id);
  };
  return std::any_of(ranges.begin(), ranges.end(), is_common) ||
         std::none_of(tree.rows.begin(), tree.rows.end(), is_own_range);
}

comparison compare(experiment const& before, experiment const& after, bool by_name) {
  auto const runs = all_runs(before, after);
  comparison result;
  result.per_rank =
      std::none_of(runs.begin(), runs.end(), [](auto const* each) { return each->ranks.empty(); });
  std::vector<trial> trials;
  trials.reserve(runs.size());
  for (profile const* each : runs) {
    trial& added =
        trials.emplace_back(trial{each, by_name ? each->tree.flattened() : each->tree,
                                  result.per_rank ? static_cast<double>(each->ranks.size()) : 1});
    added.may_wait_ns = possible_waits(added, by_name);
    auto const places = result.tree.merge(added.tree);
    added.rows.resize(result.tree.rows.size());
    for (std::size_t index = 0; index < places.size(); ++index) {
      auto const& row = added.tree.rows[index];
      if (is_range(row.of) && row.measured.count != 0) added.rows[places[index]] = index;
    }
  }
  for (auto& each : trials) each.rows.resize(result.tree.rows.size());
  for (std::size_t row = 0; row < result.tree.rows.size(); ++row) {
    result.ranges.push_back(range_change_of(trials, before.size(), row));
  }
  result.run_ns = change_of(trials, before.size(), [](trial const& each) {
    return static_cast<double>(each.whole->run.profiled_ns());
  });
  result.in_ranges_ns = change_of(trials, before.size(), in_ranges_ns);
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
