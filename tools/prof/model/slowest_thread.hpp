#pragma once

#include <optional>
#include <vector>

#include "model/profile.hpp"

namespace x3d2::prof {

/// A thread that goes on computing in one range while the others that run it do not.
struct slowest_thread {
  thread_id where;
  std::optional<label> range;  ///< Nothing for the time outside all ranges.
  std::uint64_t its_ns = 0;
  std::uint64_t others = 0;
  double others_ns = 0;  ///< Their mean.

  double excess_ns() const { return static_cast<double>(its_ns) - others_ns; }
};

/// At most one, and none in a profile that does not say when its threads computed.
std::vector<slowest_thread> find_slowest_thread(profile const& measured);

}  // namespace x3d2::prof
