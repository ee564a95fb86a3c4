#pragma once

#include <optional>
#include <vector>

#include "model/profile.hpp"

namespace x3d2::prof {

/// A rank that takes clearly longer than most over its own part, while the others wait for it.
struct slowest_rank {
  enum cause { work, sleep, gpu };

  int rank = 0;
  std::vector<int> about_as_slow;

  /// Where it is furthest behind. Without a range, that is the time in no range.
  std::optional<label> range;
  std::uint64_t its_ns = 0;
  double others_ns = 0;  ///< The mean of the ranks that are not slow.
  cause held_by = work;  ///< What most of its time there is.

  double lost_ns = 0;  ///< By each of those ranks, on average.
  double lost_share = 0;
};

/// At most one, and none unless MPI calls were timed: only they tell waiting from work.
std::vector<slowest_rank> find_slowest_rank(profile const& job);

}  // namespace x3d2::prof
