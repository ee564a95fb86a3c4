#pragma once

#include <optional>
#include <vector>

#include "model/profile.hpp"

namespace x3d2::prof {

/// A range whose calls grow longer as the run goes on, and stay so.
struct slower_over_time {
  label range;
  std::optional<label> inside;       ///< The range around it, if its name has other paths too.
  double first_ns = 0, last_ns = 0;  ///< For one call.

  /// When in the run it changed, if that was at a stroke.
  std::optional<std::uint64_t> jump_ns;

  double lost_ns = 0;         ///< Beyond what all its calls would have taken at the first pace.
  bool waits_in_mpi = false;  ///< Most of the growth is in its MPI calls.
};

/// At most two: work before waiting, and then the costlier first. Of ranges that grow because an
/// inner one does, only that one.
std::vector<slower_over_time> find_slower_over_time(profile const& measured);

}  // namespace x3d2::prof
