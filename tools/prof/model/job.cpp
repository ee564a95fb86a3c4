#include "model/job.hpp"

#include <algorithm>
#include <iterator>
#include <map>
#include <set>

namespace x3d2::prof {
namespace {

template <class Item>
void append(std::vector<Item>& to, std::vector<Item>&& more) {
  to.insert(to.end(), std::make_move_iterator(more.begin()), std::make_move_iterator(more.end()));
}

// From the ending that says least about a job to the one that says most.
int severity(ending end) { return end.succeeded() ? 0 : end.how == ending::way::running ? 2 : 1; }

void merge_runs(run_description& into, run_description const& other) {
  into.world_size = std::max(into.world_size, other.world_size);
  if (other.start_unix_ns) {
    into.start_unix_ns = std::min(into.start_unix_ns.value_or(INT64_MAX), *other.start_unix_ns);
  }
  into.user_notes.insert(other.user_notes.begin(), other.user_notes.end());
  if (severity(other.end) > severity(into.end)) into.end = other.end;
  into.duration_ns = std::max(into.duration_ns, other.duration_ns);
  into.window_ns = std::max(into.window_ns, other.window_ns);
  into.scheduled.add(other.scheduled);
  into.cpu_ns += other.cpu_ns;
  into.range_cost_ns = std::max(into.range_cost_ns, other.range_cost_ns);
  into.gpu |= other.gpu;
  into.mpi |= other.mpi;
  into.incomplete |= other.incomplete;
}

void add_rank(rank_profile& into, rank_profile other) {
  merge_runs(into.run, other.run);
  into.main_thread.add(other.main_thread);
  std::map<std::size_t, statistics> by_row;
  for (auto const* part : {&into, &other}) {
    for (auto const& [row, measured] : part->figures) by_row[row].add(measured);
  }
  into.figures.clear();
  for (auto const& [row, measured] : by_row) into.figures.push_back({row, measured});
  for (auto& note : other.notes) add_once(into.notes, std::move(note));
}

// `places` says where each of the rows is in the job's tree.
std::vector<rank_profile::figure> figures_of(row_tree const& own,
                                             std::vector<std::size_t> const& places) {
  std::vector<rank_profile::figure> figures;
  figures.reserve(own.rows.size());
  for (std::size_t index = 0; index < own.rows.size(); ++index) {
    if (own.rows[index].measured.is_empty()) continue;
    figures.push_back({places[index], own.rows[index].measured});
    figures.back().measured.durations = histogram{};
    figures.back().measured.over_time = course{};
    figures.back().measured.categories.clear();
  }
  return figures;
}

}  // namespace

profile as_job(profile one) {
  if (!one.ranks.empty()) return one;
  rank_profile only{one.run, {}, one.notes, one.main_thread};
  set_figures(only, one.tree, one.tree);
  one.ranks.push_back(std::move(only));
  for (auto& each : one.open) each.where.rank = one.run.rank;
  for (auto& each : one.imbalances) each.where.rank = one.run.rank;
  for (auto& each : one.memory) each.rank = one.run.rank;
  for (auto& [range, spread] : one.threads) spread.slowest.rank = one.run.rank;
  for (auto& each : one.work_by_thread) {
    if (!each.is_the_rest()) each.where.rank = one.run.rank;
  }
  one.run.rank.reset();
  return one;
}

void add_measurements(profile& into, profile other) {
  if (into.tree.rows.empty()) {
    into.tree = std::move(other.tree);
  } else {
    auto const places = into.tree.merge(other.tree);
    for (auto& rank : other.ranks) {
      for (auto& figure : rank.figures) figure.row = places[figure.row];
    }
  }
  append(into.ranks, std::move(other.ranks));
  append(into.open, std::move(other.open));
  append(into.imbalances, std::move(other.imbalances));
  append(into.memory, std::move(other.memory));
  into.samples.merge(other.samples);
  into.gpu.add(other.gpu);
  into.main_thread.add(other.main_thread);
  keep_most_uneven(into.threads, other.threads);
  add_threads(into.work_by_thread, std::move(other.work_by_thread));
  for (auto& note : other.notes) into.note(std::move(note));
}

void merge(profile& job, profile other) {
  merge_runs(job.run, other.run);
  add_measurements(job, std::move(other));
}

void join_equal_ranks(profile& job) {
  std::map<std::optional<int>, rank_profile> by_number;
  for (auto& rank : job.ranks) {
    auto const [place, added] = by_number.try_emplace(rank.run.rank);
    if (added) {
      place->second = std::move(rank);
    } else {
      add_rank(place->second, std::move(rank));
    }
  }
  job.ranks.clear();
  for (auto& [number, rank] : by_number) job.ranks.push_back(std::move(rank));
}

std::vector<rank_profile const*> in_rank_order(profile const& job) {
  std::vector<rank_profile const*> ordered;
  ordered.reserve(job.ranks.size());
  for (auto const& rank : job.ranks) ordered.push_back(&rank);
  std::stable_sort(ordered.begin(), ordered.end(), [](auto const* left, auto const* right) {
    return left->run.rank < right->run.rank;
  });
  return ordered;
}

row_tree tree_of(rank_profile const& rank, row_tree const& job_tree) {
  row_tree own;
  for (auto const& [row, measured] : rank.figures) {
    std::size_t const place = own.find_or_add_path(job_tree, row);
    own.rows[place].measured = measured;
  }
  return own;
}

void set_figures(rank_profile& rank, row_tree const& own, row_tree& job_tree) {
  rank.figures = figures_of(own, job_tree.add_paths(own));
}

profile flattened(profile whole) {
  row_tree flat = whole.tree.flattened();
  for (auto& rank : whole.ranks) set_figures(rank, tree_of(rank, whole.tree).flattened(), flat);
  whole.tree = std::move(flat);
  whole.samples = whole.samples.flattened();
  return whole;
}

std::vector<open_group> open_groups_of(profile const& job) {
  std::set<int> in_no_range;
  for (auto const& rank : job.ranks) in_no_range.insert(rank.run.rank.value_or(0));
  std::map<std::pair<kind, call_path>, open_group> by_place;
  for (auto const& [where, of, path, ages, repeats] : job.open) {
    if (!where.rank) continue;
    in_no_range.erase(*where.rank);
    open_group& group = by_place.try_emplace({of, path}, open_group{of, path, {}}).first->second;
    group.ranks.push_back(*where.rank);
    group.least_ns = std::min(group.least_ns, ages.back());
    group.most_ns = std::max(group.most_ns, ages.back());
  }
  std::vector<open_group> groups;
  for (auto& [place, group] : by_place) {
    std::set<int> const each_once{group.ranks.begin(), group.ranks.end()};
    group.ranks.assign(each_once.begin(), each_once.end());
    groups.push_back(std::move(group));
  }
  if (!in_no_range.empty()) {
    groups.push_back({kind::push_pop, {}, {in_no_range.begin(), in_no_range.end()}});
  }
  std::stable_sort(groups.begin(), groups.end(), [](auto const& left, auto const& right) {
    return std::pair{left.of, left.ranks.size()} > std::pair{right.of, right.ranks.size()};
  });
  return groups;
}

}  // namespace x3d2::prof
