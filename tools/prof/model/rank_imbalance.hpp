#pragma once

#include <optional>
#include <vector>

#include "model/profile.hpp"

namespace x3d2::prof {

/// Every rank loses time waiting for others that arrive later.
struct rank_imbalance {
  std::optional<label> call, range;  ///< Where most of that is. With no call, it is between polls.
  double call_ns = 0, lost_ns = 0;   ///< The mean of the ranks, there and in all.
  double lost_share = 0;
};

/// At most one.
std::vector<rank_imbalance> find_rank_imbalance(profile const& job);

}  // namespace x3d2::prof
