// What holds the GPU back, from the recurring costs that charging/ has given each range.
#pragma once

#include <optional>
#include <vector>

#include "model/profile.hpp"

namespace x3d2::prof {

struct gpu_limit {
  enum cause { host_work, launches, pageable_copies, allocations };

  cause why;
  std::optional<label> range;  ///< Nothing for the time outside all ranges.
  std::optional<label> inside{};
  double ns = 0;     ///< In a job, the mean of the ranks.
  double share = 0;  ///< Of the time that the GPU worked, or was idle again and again.
  bool per_rank = false;
  double kernel_ns = 0, launch_ns = 0;  ///< For `launches`: the mean work, and its host's time.
};

/// The costliest first.
std::vector<gpu_limit> find_gpu_limits(profile const& measured);

}  // namespace x3d2::prof
