#include "model/rank_spread.hpp"

#include <algorithm>

namespace x3d2::prof {

void rank_spread::add(int rank, std::uint64_t ns, std::size_t ranks_in_job) {
  if (++ranks == 1 || ns > most_ns) slowest = rank;
  most_ns = std::max(most_ns, ns);
  mean_ns += ratio(ns, ranks_in_job);
  least_added_ns_ = std::min(least_added_ns_, ns);
  if (ranks == ranks_in_job) least_ns = least_added_ns_;
}

std::unordered_map<std::size_t, row_spread> spreads_of(profile const& job,
                                                       time_splitter const& splitter) {
  std::unordered_map<std::size_t, row_spread> spreads;
  for (auto const& rank : job.ranks) {
    int const number = rank.run.rank.value_or(0);
    for (auto const& [row, split] : splitter.of(rank.figures)) {
      row_spread& over = spreads[row];
      over.work.add(number, split.work_ns, job.ranks.size());
      over.waiting.add(number, split.waiting_ns, job.ranks.size());
    }
  }
  return spreads;
}

rank_spread spread_outside_ranges(profile const& job) {
  rank_spread over;
  for (auto const& rank : job.ranks) {
    if (!rank.main_thread.is_known()) continue;
    over.add(rank.run.rank.value_or(0), rank.main_thread.work_ns(), job.ranks.size());
  }
  return over;
}

}  // namespace x3d2::prof
