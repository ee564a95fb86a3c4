// The tests that the findings share.
#pragma once

#include "model/profile.hpp"

namespace x3d2::prof {

inline constexpr double shortest_delay_ns = 20e6;

/// Whether a delay is worth a finding: more than a hiccup of the machine, and felt in the run.
inline bool is_notable_delay(double ns, run_description const& run) {
  return ns >= shortest_delay_ns && ns >= 0.05 * static_cast<double>(run.profiled_ns());
}

/// Of the time in which the run's threads were ready to run, the share that they had no core for.
inline double queued_share(run_description const& run) {
  return ratio(run.scheduled.queued_ns, run.scheduled.queued_ns + run.scheduled.running_ns);
}

inline bool was_busy(run_description const& run) {
  return queued_share(run) > 0.1 &&
         is_notable_delay(static_cast<double>(run.scheduled.queued_ns), run);
}

/// Knows which ranges were over by the time that the program's main loop had got going.
class start_up {
 public:
  /// `flat` is a flattened tree.
  start_up(row_tree const& flat, run_description const& run);

  /// Before a loop on the host, the range must also have run only a few times on each caller.
  bool includes(statistics const& range, std::uint64_t callers) const;

 private:
  std::uint64_t end_ns_ = 0;
  bool feeds_gpu_ = false;
};

}  // namespace x3d2::prof
