#pragma once

#include <optional>
#include <vector>

#include "model/profile.hpp"

namespace x3d2::prof {

/// A rank that does clearly more than most, in all or in one range, while the others wait in MPI.
struct slowest_rank {
  int rank = 0;
  std::vector<int> about_as_slow;

  /// Where it is furthest behind. Without a range, that is the time in no range.
  std::optional<label> range;
  std::uint64_t its_ns = 0;
  double others_ns = 0;        ///< The mean of the ranks that are not slow.
  bool waits_for_gpu = false;  ///< Its own GPU, more than its work, is what holds it up there.

  double lost_ns = 0;  ///< By each of those ranks, on average.
  double lost_share = 0;
};

/// At most one, and none unless MPI calls were timed: only they tell waiting from work.
std::vector<slowest_rank> find_slowest_rank(profile const& job);

}  // namespace x3d2::prof
