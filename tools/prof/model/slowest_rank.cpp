#include "model/slowest_rank.hpp"

#include <algorithm>
#include <set>

#include "model/evidence.hpp"
#include "model/work.hpp"

namespace x3d2::prof {
namespace {

constexpr double ratio_on_any_core = 2.5;

// A wait for its own GPU holds the other ranks up just as work does, so it counts as busy here.
struct rank_load {
  rank_profile const* of;
  double busy_ns, undisturbed_ns, mpi_ns;
};

// From the least to the most undisturbed time.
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
  std::stable_sort(loads.begin(), loads.end(), [](auto const& left, auto const& right) {
    return left.undisturbed_ns < right.undisturbed_ns;
  });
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

// Nobody waits in MPI for a thread that works in the background, such as a writer.
std::set<label> background_ranges(profile const& job, rank_profile const& rank) {
  std::set<label> names;
  thread_work const* main = nullptr;
  for (auto const& each : job.work_by_thread) {
    if (each.is_the_rest() || each.where.rank != rank.run.rank) continue;
    if (each.where.thread == each.where.process) main = &each;
    for (auto const& [name, ns] : each.work_ns) names.insert(name);
  }
  if (!main) {
    // It has no ranges, or was not among the threads that are listed.
    bool const has_ranges = rank.main_thread.outside_ranges_ns < rank.main_thread.outside_mpi_ns;
    return has_ranges ? std::set<label>{} : names;
  }
  for (auto const& [name, ns] : main->work_ns) names.erase(name);
  return names;
}

// One rank beside the mean of the others, in a range or outside all of them.
struct range_lag {
  std::optional<label> range;
  std::uint64_t its_ns;
  double others_ns;
  bool waits_for_gpu;

  double excess_ns() const { return static_cast<double>(its_ns) - others_ns; }
};

std::vector<range_lag> lags_of(rank_profile const& slowest, std::vector<rank_load> const& others,
                               profile const& job) {
  row_tree const flat = job.tree.flattened();
  time_splitter const splitter{job.tree, flat};
  std::vector<time_split> sums(flat.rows.size());
  for (auto const& other : others) {
    for (auto const& [row, split] : splitter.of(other.of->figures)) {
      sums[row].work_ns += split.work_ns;
      sums[row].own_gpu_wait_ns += split.own_gpu_wait_ns;
    }
  }

  auto const outside_ranges_ns = [](auto& each) { return each.of->main_thread.outside_ranges_ns; };
  std::vector<range_lag> lags{
      {{}, slowest.main_thread.outside_ranges_ns, mean(others, outside_ranges_ns), false}};
  std::set<label> const in_background = background_ranges(job, slowest);
  for (auto const& [row, its] : splitter.of(slowest.figures)) {
    label const& name = flat.rows[row].id;
    if (flat.rows[row].of != kind::push_pop || in_background.count(name) != 0) continue;
    double const work_ns = ratio(sums[row].work_ns, others.size());
    double const gpu_ns = ratio(sums[row].own_gpu_wait_ns, others.size());
    double const more_work = static_cast<double>(its.work_ns) - work_ns;
    double const more_gpu = static_cast<double>(its.own_gpu_wait_ns) - gpu_ns;
    lags.push_back(
        {name, its.work_ns + its.own_gpu_wait_ns, work_ns + gpu_ns, more_gpu > more_work});
  }
  return lags;
}

// A serial phase, such as output, can hold every rank up and still be a small part of the whole.
// It is work that no slow core explains, and that the rank does not make up for elsewhere.
std::vector<range_lag> serial_phases(std::vector<range_lag> const& lags, double excess_ns,
                                     run_description const& run) {
  std::vector<range_lag> serial;
  double serial_ns = 0;
  for (range_lag const& lag : lags) {
    if (static_cast<double>(lag.its_ns) < ratio_on_any_core * lag.others_ns) continue;
    serial.push_back(lag);
    serial_ns += lag.excess_ns();
  }
  if (!is_notable_delay(serial_ns, run) || excess_ns < serial_ns / 2) serial.clear();
  return serial;
}

}  // namespace

std::vector<slowest_rank> find_slowest_rank(profile const& job) {
  std::vector<rank_load> others = loads_of(job);
  if (others.size() < 2) return {};
  rank_load const slowest = others.back();
  others.pop_back();
  // Beside the mean, a rank that only hands out work would make all the rest look slow.
  double const median_ns = others[others.size() / 2].undisturbed_ns;
  double const excess_ns = slowest.undisturbed_ns - median_ns;
  if (!is_notable_delay(excess_ns, job.run, slowest.busy_ns / slowest.undisturbed_ns)) return {};
  bool const is_slow_overall = slowest.undisturbed_ns >= needed_ratio(slowest, others) * median_ns;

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

  std::vector<range_lag> lags = lags_of(*slowest.of, others, job);
  if (!is_slow_overall) lags = serial_phases(lags, excess_ns, job.run);
  if (lags.empty()) return {};
  range_lag const& worst = *std::max_element(
      lags.begin(), lags.end(),
      [](auto const& left, auto const& right) { return left.excess_ns() < right.excess_ns(); });
  found.range = worst.range;
  found.its_ns = worst.its_ns;
  found.others_ns = worst.others_ns;
  found.waits_for_gpu = worst.waits_for_gpu;
  return {found};
}

}  // namespace x3d2::prof
