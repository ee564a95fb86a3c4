// How work and waiting are spread over the ranks of a job.
#pragma once

#include "model/work.hpp"

namespace x3d2::prof {

/// One time over the ranks. A rank that has none counts as zero.
struct rank_spread {
  std::size_t ranks = 0;  ///< Those that were added.
  std::uint64_t least_ns = 0, most_ns = 0;
  double mean_ns = 0;
  int slowest = 0;

  void add(int rank, std::uint64_t ns, std::size_t ranks_in_job);

  double imbalance() const { return mean_ns == 0 ? 0 : static_cast<double>(most_ns) / mean_ns - 1; }

 private:
  std::uint64_t least_added_ns_ = UINT64_MAX;
};

struct row_spread {
  rank_spread work, waiting;
};

/// For each of the splitter's rows that any rank has.
std::unordered_map<std::size_t, row_spread> spreads_of(profile const& job,
                                                       time_splitter const& splitter);

/// Of the time that each rank's main thread worked in no range.
rank_spread spread_outside_ranges(profile const& job);

}  // namespace x3d2::prof
