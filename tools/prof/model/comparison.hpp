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

  /// Of the host time, what may be waiting for other ranks: all of it, unless MPI calls were timed.
  change may_wait_ns;

  bool was_there() const { return calls.before.most() != 0; }
  bool is_there() const { return calls.after.most() != 0; }
};

struct comparison {
  row_tree tree;                     ///< The rows of both sides, with their figures added up.
  std::vector<range_change> ranges;  ///< One for each row.
  change run_ns;                     ///< The length of the run, or of its capture window.
  change in_ranges_ns;  ///< With the time between MPI calls, and without MPI's start-up.
  change profiled_ns;   ///< What the ranges' times are a share of.

  /// Figures are means over the ranks if every repeat is a job, and otherwise sums.
  bool per_rank = false;

  /// Whether the sides have a range in common, or neither has any.
  bool is_comparable() const;
};

/// With `by_name`, there is one row a name.
comparison compare(experiment const& before, experiment const& after, bool by_name);

/// What any two of the runs differ in, although repeats and fair comparisons would not.
struct differences {
  bool command = false, ranks = false, filter = false, window = false;
};

differences differences_of(experiment const& before, experiment const& after);

}  // namespace x3d2::prof
