#include "model/slowest_rank.hpp"

#include <algorithm>

#include "model/evidence.hpp"
#include "model/rank_spread.hpp"
#include "model/work.hpp"

namespace x3d2::prof {
namespace {

// A wait for its own GPU holds the other ranks up just as work does, so it counts as busy here.
struct rank_load {
  rank_profile const* of;
  double busy_ns, undisturbed_ns, mpi_ns;
};

constexpr double ratio_on_any_core = 2.5;

std::vector<rank_load> loads_of(profile const& job) {
  time_splitter const splitter{job.tree};
  std::vector<rank_load> loads;
  for (auto const& rank : job.ranks) {
    std::uint64_t const mpi_ns = splitter.mpi_ns(rank.figures);
    if (mpi_ns == 0) continue;
    main_thread_time const& main = rank.main_thread;
    std::uint64_t const busy_ns =
        main.is_known() ? main.outside_mpi_ns : elapsed(mpi_ns, rank.run.profiled_ns());
    loads.push_back({&rank, static_cast<double>(busy_ns),
                     static_cast<double>(elapsed(main.queued_ns, busy_ns)),
                     static_cast<double>(mpi_ns)});
  }
  return loads;
}

template <class Measure>
double mean(std::vector<rank_load> const& loads, Measure measure) {
  double sum = 0;
  for (auto const& each : loads) sum += static_cast<double>(measure(each));
  return sum / static_cast<double>(loads.size());
}

// How many times as long as most a rank must take. The same work takes longer on a core whose
// caches other programs use, and over twice as long on one whose other hardware thread is busy.
// Real code slows by up to five times as much as the probe does.
double needed_ratio(rank_load const& slowest, std::vector<rank_load> const& others) {
  constexpr double on_its_own_core = 1.25, on_a_shared_core = 1.5;
  constexpr double sensitivity = 5;
  double const least =
      slowest.of->main_thread.shared_its_core() ? on_a_shared_core : on_its_own_core;
  auto const probe_ns = [](rank_load const& each) { return each.of->main_thread.mean_probe_ns(); };
  double const usual_ns = mean(others, probe_ns);
  double const slower_by = usual_ns == 0 ? 0 : probe_ns(slowest) / usual_ns - 1;
  return std::clamp(least + sensitivity * slower_by, least, ratio_on_any_core);
}

void find_range(slowest_rank& found, row_tree const& tree, rank_profile const& slowest,
                std::vector<rank_load> const& others) {
  row_tree const flat = tree.flattened();
  time_splitter const splitter{tree, flat};
  std::vector<time_split> sums(flat.rows.size());
  for (auto const& other : others) {
    for (auto const& [row, split] : splitter.of(other.of->figures)) {
      sums[row].work_ns += split.work_ns;
      sums[row].own_gpu_wait_ns += split.own_gpu_wait_ns;
    }
  }

  found.its_ns = slowest.main_thread.outside_ranges_ns;
  found.others_ns = mean(others, [](auto& each) { return each.of->main_thread.outside_ranges_ns; });
  for (auto const& [row, its] : splitter.of(slowest.figures)) {
    double const work_ns = ratio(sums[row].work_ns, others.size());
    double const gpu_ns = ratio(sums[row].own_gpu_wait_ns, others.size());
    double const more_work = static_cast<double>(its.work_ns) - work_ns;
    double const more_gpu = static_cast<double>(its.own_gpu_wait_ns) - gpu_ns;
    bool const is_worse =
        more_work + more_gpu > static_cast<double>(found.its_ns) - found.others_ns;
    if (flat.rows[row].of != kind::push_pop || !is_worse) continue;
    found.range = flat.rows[row].id;
    found.its_ns = its.work_ns + its.own_gpu_wait_ns;
    found.others_ns = work_ns + gpu_ns;
    found.waits_for_gpu = more_gpu > more_work;
  }
}

// The ranks' time in the one range where the slowest is furthest above the mean.
std::vector<rank_load> loads_in_most_uneven_range(profile const& job,
                                                  std::vector<rank_load> loads) {
  row_tree const flat = job.tree.flattened();
  time_splitter const splitter{job.tree, flat};
  std::size_t const no_range = flat.rows.size();
  auto const times_of = [&](rank_load const& load) {
    std::unordered_map<std::size_t, std::uint64_t> times{
        {no_range, load.of->main_thread.outside_ranges_ns}};
    for (auto const& [row, split] : splitter.of(load.of->figures)) {
      if (flat.rows[row].of == kind::push_pop) times[row] = split.work_ns + split.own_gpu_wait_ns;
    }
    return times;
  };
  std::vector<rank_spread> spreads(no_range + 1);
  for (auto const& load : loads) {
    for (auto const& [row, ns] : times_of(load)) spreads[row].add(0, ns, loads.size());
  }
  // A long range varies by more than a short one takes. It counts only if it could reach the ratio,
  // for which half of the ranks must stay under it.
  auto const above_mean = [](rank_spread const& over) {
    auto const most_ns = static_cast<double>(over.most_ns);
    return over.mean_ns > most_ns * (1 + 1 / ratio_on_any_core) / 2 ? 0 : most_ns - over.mean_ns;
  };
  auto const widest = std::max_element(
      spreads.begin(), spreads.end(),
      [&](auto const& left, auto const& right) { return above_mean(left) < above_mean(right); });
  if (above_mean(*widest) == 0) return {};

  // Queueing is not known by range, so all that a rank has above the least is taken to be in this
  // one.
  std::uint64_t least_queued_ns = UINT64_MAX;
  for (auto const& load : loads)
    least_queued_ns = std::min(least_queued_ns, load.of->main_thread.queued_ns);
  for (auto& load : loads) {
    auto const ns = times_of(load)[static_cast<std::size_t>(widest - spreads.begin())];
    load.busy_ns = load.undisturbed_ns =
        static_cast<double>(elapsed(load.of->main_thread.queued_ns - least_queued_ns, ns));
  }
  return loads;
}

template <class NeededRatio>
std::vector<slowest_rank> slowest_among(std::vector<rank_load> others, profile const& job,
                                        NeededRatio needed) {
  if (others.size() < 2) return {};
  std::stable_sort(others.begin(), others.end(), [](auto const& left, auto const& right) {
    return left.undisturbed_ns < right.undisturbed_ns;
  });
  rank_load const slowest = others.back();
  others.pop_back();
  // Beside the mean, a rank that only hands out work would make all the rest look slow.
  double const median_ns = others[others.size() / 2].undisturbed_ns;
  double const excess_ns = slowest.undisturbed_ns - median_ns;
  if (slowest.undisturbed_ns < needed(slowest, others) * median_ns ||
      !is_notable_delay(excess_ns, job.run, slowest.busy_ns / slowest.undisturbed_ns)) {
    return {};
  }

  slowest_rank found;
  found.rank = slowest.of->run.rank.value_or(0);
  for (; slowest.undisturbed_ns - others.back().undisturbed_ns < excess_ns / 4; others.pop_back()) {
    found.about_as_slow.push_back(others.back().of->run.rank.value_or(0));
  }
  // Ranks also wait for reasons of their own, and work that nobody waits for costs nobody.
  found.lost_ns = std::min(mean(others, [](auto& each) { return each.mpi_ns; }) - slowest.mpi_ns,
                           slowest.busy_ns - mean(others, [](auto& each) { return each.busy_ns; }));
  if (!is_notable_delay(found.lost_ns, job.run)) return {};
  found.lost_share = found.lost_ns * ratio(1, job.run.profiled_ns());
  find_range(found, job.tree, *slowest.of, others);
  return {found};
}

}  // namespace

std::vector<slowest_rank> find_slowest_rank(profile const& job) {
  std::vector<rank_load> const loads = loads_of(job);
  if (loads.size() < 2) return {};
  if (auto found = slowest_among(loads, job, needed_ratio); !found.empty()) return found;
  // A serial phase, such as output, can hold every rank up and still be a small part of the whole.
  return slowest_among(loads_in_most_uneven_range(job, loads), job,
                       [](auto const&, auto const&) { return ratio_on_any_core; });
}

}  // namespace x3d2::prof
