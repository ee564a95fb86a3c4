#include "model/job_check.hpp"

#include <algorithm>
#include <climits>
#include <map>
#include <numeric>
#include <set>

namespace x3d2::prof {
namespace {

std::optional<std::pair<std::size_t, std::size_t>> find_apart_in_time(
    std::vector<rank_profile> const& ranks) {
  // Ranks of one job overlap in time, give or take their start-up and the clocks of their hosts.
  constexpr double slack_ns = 60e9;
  std::optional<std::pair<double, std::size_t>> latest_start, earliest_end;
  for (std::size_t index = 0; index < ranks.size(); ++index) {
    run_description const& run = ranks[index].run;
    if (!run.job.empty() || !run.start_unix_ns) continue;
    std::pair const start{static_cast<double>(*run.start_unix_ns), index};
    std::pair const end{start.first + static_cast<double>(run.duration_ns), index};
    latest_start = std::max(latest_start.value_or(start), start);
    earliest_end = std::min(earliest_end.value_or(end), end);
  }
  if (!latest_start || latest_start->first - slack_ns <= earliest_end->first) return {};
  return std::pair{latest_start->second, earliest_end->second};
}

}  // namespace

number_runs runs_in(std::vector<int> numbers) {
  std::sort(numbers.begin(), numbers.end());
  number_runs runs;
  for (int const number : numbers) {
    if (runs.empty() || number - 1 > runs.back().second) runs.emplace_back(number, number);
    runs.back().second = number;
  }
  return runs;
}

job_check check_job(std::vector<rank_profile> const& ranks) {
  job_check found;
  found.began_after_ended = find_apart_in_time(ranks);
  found.numbered = !ranks.empty();
  std::set<std::pair<std::string, std::optional<int>>> jobs;
  std::set<int> present;
  std::vector<int> repeated;
  int world_size = 0;
  for (std::size_t index = 0; index < ranks.size(); ++index) {
    run_description const& run = ranks[index].run;
    if (jobs.emplace(run.job, run.world_size).second) found.jobs.push_back(index);
    if (run.job.empty() && run.command != ranks[0].run.command) found.other_command = index;
    if (!present.insert(run.rank.value_or(0)).second) repeated.push_back(run.rank.value_or(0));
    world_size = std::max(world_size, run.world_size.value_or(0));
    found.numbered &= run.numbered;
  }
  found.repeated = runs_in(std::move(repeated));
  int previous = -1;
  for (int const rank : present) {
    if (rank - 1 > previous) found.missing.emplace_back(previous + 1, rank - 1);
    previous = rank;
  }
  if (world_size - 1 > previous) found.missing.emplace_back(previous + 1, world_size - 1);
  return found;
}

std::vector<std::vector<std::size_t>> sort_into_jobs(std::vector<job_part> const& parts) {
  std::vector<std::size_t> by_start(parts.size());
  std::iota(by_start.begin(), by_start.end(), 0);
  std::stable_sort(by_start.begin(), by_start.end(), [&](std::size_t left, std::size_t right) {
    return parts[left].run.start_unix_ns < parts[right].run.start_unix_ns;
  });
  std::vector<std::vector<std::size_t>> jobs;
  std::vector<std::set<int>> ranks_of_job;
  for (std::size_t const index : by_start) {
    job_part const& part = parts[index];
    auto const fits = [&](std::size_t job) {
      run_description const& first = parts[jobs[job][0]].run;
      return first.job == part.run.job && first.world_size == part.run.world_size &&
             std::none_of(part.ranks.begin(), part.ranks.end(),
                          [&](int rank) { return ranks_of_job[job].count(rank) != 0; });
    };
    std::size_t job = 0;
    while (job < jobs.size() && !fits(job)) ++job;
    jobs.resize(std::max(jobs.size(), job + 1));
    ranks_of_job.resize(jobs.size());
    jobs[job].push_back(index);
    ranks_of_job[job].insert(part.ranks.begin(), part.ranks.end());
  }
  for (auto& job : jobs) std::sort(job.begin(), job.end());
  return jobs;
}

std::vector<std::size_t> find_left_over(std::vector<job_part> const& parts) {
  struct extent {
    int least_rank = INT_MAX, most_rank = 0;
    std::int64_t start_ns = INT64_MAX;
  };
  auto const job_of = [](job_part const& part) {
    return std::pair{part.run.job, part.run.world_size};
  };
  auto const is_known = [](job_part const& part) {
    return part.run.start_unix_ns && !part.ranks.empty() && !part.run.numbered;
  };
  std::map<std::pair<std::string, std::optional<int>>, extent> jobs;
  for (auto const& part : parts) {
    if (!is_known(part)) continue;
    extent& job = jobs[job_of(part)];
    auto const [least, most] = std::minmax_element(part.ranks.begin(), part.ranks.end());
    job = {std::min(job.least_rank, *least),
           std::max({job.most_rank, *most, part.run.world_size.value_or(1) - 1}),
           std::min(job.start_ns, part.run.start_unix_ns.value_or(0))};
  }
  std::vector<std::size_t> found;
  for (std::size_t index = 0; index < parts.size(); ++index) {
    if (!is_known(parts[index])) continue;
    extent const own = jobs[job_of(parts[index])];
    auto const has_replaced_it = [&](auto const& other) {
      return other.second.start_ns > own.start_ns && other.second.most_rank < own.least_rank;
    };
    if (std::any_of(jobs.begin(), jobs.end(), has_replaced_it)) found.push_back(index);
  }
  return found;
}

}  // namespace x3d2::prof
