#include "model/slowest_rank.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "model/evidence.hpp"
#include "model/work.hpp"

namespace x3d2::prof {
namespace {

// A rank's time in a range, but for its waiting for other ranks. Its I/O, its sleep and its wait
// for its own GPU hold the others up just as its work does.
struct own_part {
  double ns = 0, queued_ns = 0, asleep_ns = 0, gpu_ns = 0;

  double undisturbed_ns() const { return ns - queued_ns; }
};

// By row of the flattened tree. The last is the time in no range.
using own_parts = std::vector<own_part>;

class rank_reader {
 public:
  explicit rank_reader(profile const& job)
      : flat{job.tree.flattened()}, job_{job}, splitter_{job.tree, flat} {
    start_up const beginning{flat, job.run};
    for (auto const& row : flat.rows) {
      counts_.push_back(row.of == kind::push_pop &&
                        !beginning.includes(row.measured, job.ranks.size()));
    }
  }

  // Of the main thread, if that is the one that waits in MPI: nobody waits for a background thread.
  own_parts parts_of(rank_profile const& rank) const {
    std::uint64_t calls = 0, by_main = 0;
    for (auto const& [row, measured] : rank.figures) {
      if (!waits_for_ranks(job_.tree.rows[row].id)) continue;
      calls += measured.count;
      by_main += measured.on_main_thread;
    }
    own_parts parts(flat.rows.size() + 1);
    for (auto const& [row, split] : splitter_.of(rank.figures)) {
      if (!counts_[row]) continue;
      double const share = 2 * by_main > calls ? ratio(split.main_calls, split.calls) : 1;
      auto const part = [&](std::uint64_t ns) { return share * static_cast<double>(ns); };
      parts[row] = {part(split.work_ns + split.own_gpu_wait_ns), part(split.paused.queued_ns),
                    part(split.paused.asleep_ns), part(split.own_gpu_wait_ns)};
    }
    main_thread_time const& main = rank.main_thread;
    parts.back() = {static_cast<double>(main.work_ns()), static_cast<double>(main.paused.queued_ns),
                    static_cast<double>(main.paused.asleep_ns)};
    return parts;
  }

  row_tree const flat;

 private:
  profile const& job_;
  time_splitter const splitter_;
  std::vector<bool> counts_;
};

// Times closer than this count as equal. A rank that shares its core also shares its caches.
double least_ratio(profile const& job) { return was_busy(job.run) ? 1.5 : 1.25; }

// How far a rank is behind a typical one. Ranges that take both about as long are left out, so that
// their noise cannot hide a phase that only one rank has.
struct rank_lag {
  rank_profile const* of = nullptr;
  double undisturbed_ns = 0;
  std::vector<std::size_t> rows{};
};

rank_lag lag_of(rank_profile const& rank, own_parts const& its, own_parts const& typical,
                double least) {
  rank_lag lag{&rank};
  double lost_ns = 0, won_ns = 0;
  for (std::size_t row = 0; row < its.size(); ++row) {
    double const one = its[row].undisturbed_ns(), other = typical[row].undisturbed_ns();
    if (std::max(one, other) <= least * std::min(one, other)) continue;
    (one > other ? lost_ns : won_ns) += std::abs(one - other);
    lag.rows.push_back(row);
  }
  if (lost_ns > least * won_ns) lag.undisturbed_ns = lost_ns - won_ns;
  return lag;
}

// Each rank is set beside the median of the others. Beside their mean, a rank that only hands out
// work would make all the rest look slow. The furthest behind comes last.
std::vector<rank_lag> lags_of(profile const& job, rank_reader const& reader) {
  std::vector<std::pair<double, rank_profile const*>> totals;
  for (auto const& rank : job.ranks) {
    if (rank_waits(job.tree, rank).empty()) continue;
    double sum = 0;
    for (own_part const& part : reader.parts_of(rank)) sum += part.undisturbed_ns();
    totals.emplace_back(sum, &rank);
  }
  if (totals.size() < 2) return {};
  std::sort(totals.begin(), totals.end());
  std::size_t const middle = (totals.size() - 1) / 2;
  own_parts const lower = reader.parts_of(*totals[middle].second);
  own_parts const upper = reader.parts_of(*totals[middle + 1].second);
  std::vector<rank_lag> lags;
  lags.reserve(totals.size());
  for (auto const& [sum, rank] : totals) {
    lags.push_back(lag_of(*rank, reader.parts_of(*rank), lags.size() > middle ? lower : upper,
                          least_ratio(job)));
  }
  std::stable_sort(lags.begin(), lags.end(), [](auto const& left, auto const& right) {
    return left.undisturbed_ns < right.undisturbed_ns;
  });
  return lags;
}

// The last to arrive spends only the transfer in a call. What the others spend beyond that is
// waiting for it.
double waiting_for(rank_profile const& slowest, std::vector<rank_lag> const& others,
                   row_tree const& tree) {
  std::map<std::size_t, double> beyond;
  for (auto const& [row, ns] : rank_waits(tree, slowest)) beyond[row] = -static_cast<double>(ns);
  for (rank_lag const& other : others) {
    for (auto const& [row, ns] : rank_waits(tree, *other.of))
      beyond[row] += ratio(ns, others.size());
  }
  double sum = 0;
  for (auto const& [row, ns] : beyond) sum += std::max(ns, 0.0);
  return sum;
}

// Profiles of earlier releases say that a rank queued, but not in which ranges.
bool hides_queueing(rank_profile const& rank) {
  auto const has_some = [](auto const& each) { return each.measured.paused.queued_ns != 0; };
  return was_busy(rank.run) && rank.main_thread.paused.queued_ns == 0 &&
         is_notable_delay(static_cast<double>(rank.main_thread.queued_ns), rank.run) &&
         std::none_of(rank.figures.begin(), rank.figures.end(), has_some);
}

}  // namespace

std::vector<slowest_rank> find_slowest_rank(profile const& job) {
  if (job.ranks.size() < 2) return {};
  rank_reader const reader{job};
  std::vector<rank_lag> others = lags_of(job, reader);
  if (others.empty()) return {};
  rank_lag const slowest = others.back();
  others.pop_back();
  if (slowest.undisturbed_ns < shortest_delay_ns || hides_queueing(*slowest.of)) return {};

  slowest_rank found;
  found.rank = slowest.of->run.rank.value_or(0);
  for (; others.size() > 1 && others.back().undisturbed_ns > 0.75 * slowest.undisturbed_ns;
       others.pop_back()) {
    found.about_as_slow.push_back(others.back().of->run.rank.value_or(0));
  }
  own_parts const its = reader.parts_of(*slowest.of);
  own_parts usual(its.size());
  for (rank_lag const& other : others) {
    own_parts const parts = reader.parts_of(*other.of);
    for (std::size_t const row : slowest.rows) {
      usual[row].ns += parts[row].ns / static_cast<double>(others.size());
      usual[row].queued_ns += parts[row].queued_ns / static_cast<double>(others.size());
    }
  }
  double later_ns = 0;
  for (std::size_t const row : slowest.rows) later_ns += its[row].ns - usual[row].ns;
  found.lost_ns = std::min(later_ns, waiting_for(*slowest.of, others, job.tree));
  if (!is_notable_delay(found.lost_ns, job.run)) return {};
  found.lost_share = found.lost_ns * ratio(1, job.run.profiled_ns());

  auto const lag = [&](auto row) {
    return its[row].undisturbed_ns() - least_ratio(job) * usual[row].undisturbed_ns();
  };
  std::size_t const worst =
      *std::max_element(slowest.rows.begin(), slowest.rows.end(),
                        [&](auto one, auto other) { return lag(one) < lag(other); });
  if (worst < reader.flat.rows.size()) found.range = reader.flat.rows[worst].id;
  own_part const& there = its[worst];
  found.its_ns = static_cast<std::uint64_t>(there.ns);
  found.others_ns = usual[worst].ns;
  if (there.asleep_ns > there.undisturbed_ns() / 2) found.held_by = slowest_rank::sleep;
  if (there.gpu_ns > there.ns / 2) found.held_by = slowest_rank::gpu;
  return {found};
}

}  // namespace x3d2::prof
