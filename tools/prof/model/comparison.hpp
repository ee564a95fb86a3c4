// Two experiments side by side. An experiment is one or more repeats of a run or of a job.
#pragma once

#include <vector>

#include "model/profile.hpp"
#include "model/repeats.hpp"

namespace x3d2::prof {

using experiment = std::vector<profile>;

/// A repeat that lacks the range counts as zero.
struct range_change {
  change calls, host_ns, gpu_ns, gpu_idle_ns;

  /// The host time less its share of the time for which the run's threads waited for a core.
  change undisturbed_ns;

  /// The calls times the median call. Other programs that take the core for a while lengthen a few
  /// calls greatly, which moves the total and not this. Zero where calls are few or long.
  change typical_ns;

  bool was_there() const { return calls.before.most() != 0; }
  bool is_there() const { return calls.after.most() != 0; }
};

struct comparison {
  row_tree tree;                     ///< The rows of both sides, with their figures added up.
  std::vector<range_change> ranges;  ///< One for each row.
  change run_ns;                     ///< The length of the run, or of its capture window.
  change undisturbed_run_ns;
  change cpu_ns;       ///< Zero if it is unknown, or if it covers more than the window.
  change profiled_ns;  ///< What the ranges' times are a share of.

  /// Figures are means over the ranks if every repeat is a job, and otherwise sums.
  bool per_rank = false;

  bool has_common_range() const;
};

/// With `by_name`, there is one row a name.
comparison compare(experiment const& before, experiment const& after, bool by_name);

/// What any two of the runs differ in, although repeats and fair comparisons would not.
struct differences {
  bool command = false, ranks = false, filter = false, window = false;
};

differences differences_of(experiment const& before, experiment const& after);

}  // namespace x3d2::prof
