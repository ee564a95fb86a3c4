// Each slice of a course gives one point, the mean of its calls. The tests look only at the order
// and the quantiles of those points, so that no hiccup and no slow first call can sway them.
#include "model/slower_over_time.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "common/clock.hpp"
#include "model/evidence.hpp"
#include "model/work.hpp"

namespace x3d2::prof {
namespace {

// A neighbour on the same core or memory can slow all calls by over a half from one moment to the
// next, and the scheduler shows nothing of it. So a jump must be larger than a steady rise.
constexpr double least_rise = 1.35, least_jump = 1.8;
constexpr std::size_t least_points = 8;

struct point {
  std::uint64_t begin_ns, calls;
  double mean_ns;
};

class points {
 public:
  enum class time { as_measured, with_a_core_to_itself };

  points(course const& from, time counted) {
    for (std::size_t index = 0; index < from.size(); ++index) {
      auto const [calls, total_ns, queued_ns] = from[index];
      std::uint64_t const ns = elapsed(counted == time::as_measured ? 0 : queued_ns, total_ns);
      if (calls == 0) continue;
      all_.push_back({from.begin_ns() + index * from.slice_ns(), calls, ratio(ns, calls)});
    }
    // Caches, page faults and lazy loading make the first calls slow.
    if (all_.size() > 1 && all_[0].mean_ns > all_[1].mean_ns) all_.erase(all_.begin());
  }

  std::size_t size() const { return all_.size(); }
  double first_ns() const { return all_[0].mean_ns; }
  double last_ns() const { return quantile(size() - 3, size(), 0.5); }

  bool rise_steadily() const {
    std::size_t const quarter = size() / 4, half = size() / 2;
    double const first = quantile(0, quarter, 0.5), second = quantile(quarter, half, 0.5),
                 third = quantile(half, size() - quarter, 0.5),
                 last = quantile(size() - quarter, size(), 0.5);
    bool const rises = std::min(second - first, third - second) > first / 25;
    double const needed = last - third > first / 25 ? least_rise : least_jump;  // It may level off.
    return rises && std::min(last, last_ns()) >= needed * first && rise_beyond_chance();
  }

  /// The point at which the calls became slow for good. It is on neither side.
  std::optional<std::size_t> turning_point(histogram const& durations) const {
    std::optional<std::size_t> best;
    for (std::size_t at = 2; at + std::max<std::size_t>(3, size() / 4) < size(); ++at) {
      double const before = quantile(0, at, 0.85);
      double const after = std::min(quantile(at + 1, size(), 0.15), last_ns());
      std::uint64_t const slow_calls = calls(at + 1, size());
      if (after < least_jump * before || slow_calls < 10 || calls(0, at) < (at < 4 ? 30 : 10)) {
        continue;
      }
      // A few very long calls, one in each slice, raise the means just as much.
      std::uint64_t const rank = elapsed(slow_calls / 2, durations.count());
      if (durations.ranked_ns(rank) < least_jump * before) continue;
      if (!best || growth_across(at) > growth_across(*best)) best = at;
    }
    return best;
  }

  /// Nothing unless the calls were about as slow right after that point as at the end.
  std::optional<std::uint64_t> jump_ns(std::size_t at) const {
    if (quantile(at + 1, at + 4, 0.5) < 0.8 * quantile((at + size()) / 2, size(), 0.5)) return {};
    return all_[at + 1].begin_ns;
  }

  double lost_ns() const {
    double sum = 0;
    for (point const& each : all_) {
      sum += (each.mean_ns - first_ns()) * static_cast<double>(each.calls);
    }
    return sum;
  }

 private:
  double quantile(std::size_t begin, std::size_t end, double share) const {
    std::vector<double> means;
    for (; begin < end; ++begin) means.push_back(all_[begin].mean_ns);
    std::sort(means.begin(), means.end());
    return means[static_cast<std::size_t>(share * static_cast<double>(means.size()))];
  }

  std::uint64_t calls(std::size_t begin, std::size_t end) const {
    std::uint64_t sum = 0;
    for (; begin < end; ++begin) sum += all_[begin].calls;
    return sum;
  }

  double growth_across(std::size_t at) const {
    return std::min(all_[at + 1].mean_ns, all_[at + 2].mean_ns) -
           std::max(all_[at - 1].mean_ns, all_[at - 2].mean_ns);
  }

  // The Mann-Kendall test, strict because a profile has hundreds of ranges to raise a false alarm.
  // Noise that drifts passes it too easily, so four in five pairs must also be in rising order.
  bool rise_beyond_chance() const {
    constexpr double least_deviations = 3.4;
    double rises = 0;
    for (std::size_t late = 0; late < size(); ++late) {
      for (std::size_t early = 0; early < late; ++early) {
        rises += all_[late].mean_ns > all_[early].mean_ns ? 1 : -1;
      }
    }
    auto const count = static_cast<double>(size());
    double const pairs = count * (count - 1) / 2, variance = pairs * (2 * count + 5) / 9;
    return rises >= pairs * 0.6 && rises * rises >= least_deviations * least_deviations * variance;
  }

  std::vector<point> all_;
};

std::optional<slower_over_time> growth_of(row_tree::row const& row, profile const& in) {
  points const measured{row.measured.over_time, points::time::as_measured};
  points const undisturbed{row.measured.over_time, points::time::with_a_core_to_itself};
  if (std::min(measured.size(), undisturbed.size()) < least_points) return {};
  double const lost_by_a_rank_ns =
      undisturbed.lost_ns() * ratio(1, std::max<std::size_t>(in.ranks.size(), 1));
  if (!is_notable_delay(lost_by_a_rank_ns, in.run)) return {};
  if (measured.last_ns() < least_rise * measured.first_ns()) return {};

  // The mean also rises when slower callers join, or quicker ones leave, though no call grew.
  if (static_cast<double>(row.measured.slower_callers_ns) >= 0.4 * undisturbed.lost_ns()) return {};

  auto const turn = undisturbed.turning_point(row.measured.durations);
  bool const gradual = undisturbed.rise_steadily();
  if (!gradual && !turn) return {};
  auto const jump_ns = turn && !gradual ? undisturbed.jump_ns(*turn) : std::nullopt;
  return slower_over_time{
      row.id, {}, measured.first_ns(), measured.last_ns(), jump_ns, undisturbed.lost_ns()};
}

}  // namespace

std::vector<slower_over_time> find_slower_over_time(profile const& measured) {
  auto const& rows = measured.tree.rows;
  std::map<label, std::size_t> paths;
  for (auto const& row : rows) paths[row.id] += is_range(row.of);

  std::vector<slower_over_time> found;
  std::vector<double> lost_inside_ns(rows.size()), lost_in_mpi_ns(rows.size());
  for (std::size_t index = rows.size(); index-- > 0;) {
    auto const& row = rows[index];
    // A wait in MPI grows because some rank's work does.
    auto growth = is_mpi_call(row.id) ? std::nullopt : growth_of(row, measured);
    if (is_mpi_call(row.id)) {
      lost_in_mpi_ns[index] = points{row.measured.over_time, points::time::as_measured}.lost_ns();
    }
    double lost_ns = lost_inside_ns[index];
    if (growth && lost_ns < growth->lost_ns / 2) {
      lost_ns = growth->lost_ns;
      if (row.parent != row_tree::root && paths[row.id] > 1) growth->inside = rows[row.parent].id;
      growth->waits_in_mpi = lost_in_mpi_ns[index] >= lost_ns / 2 ||
                             row.measured.paused.polling_ns > row.measured.total_ns / 2;
      // Waiting also grows when another rank begins to queue for a core.
      if (!growth->waits_in_mpi || !was_busy(measured.run)) found.push_back(std::move(*growth));
    }
    if (row.parent == row_tree::root) continue;
    lost_inside_ns[row.parent] += lost_ns;
    lost_in_mpi_ns[row.parent] += lost_in_mpi_ns[index];
  }
  std::stable_sort(found.begin(), found.end(), [](auto const& left, auto const& right) {
    return std::pair{!left.waits_in_mpi, left.lost_ns} >
           std::pair{!right.waits_in_mpi, right.lost_ns};
  });
  found.resize(std::min<std::size_t>(found.size(), 2));
  return found;
}

}  // namespace x3d2::prof
