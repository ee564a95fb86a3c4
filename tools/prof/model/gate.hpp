// Whether the new experiment is slower than the old, by more than a limit and by more than noise.
#pragma once

#include <optional>
#include <vector>

#include "model/comparison.hpp"

namespace x3d2::prof {

struct slowdown {
  enum class measure { host_time, gpu_time };

  call_path range;  ///< Empty for the whole run.
  measure of;
  change ns;
};

struct verdict {
  double percent = 0;
  double floor_ns = 0;                   ///< Growth below this does not count.
  bool tells_noise_from_change = false;  ///< Whether there are enough repeats for that.
  std::vector<slowdown> slower{};
  std::vector<slowdown> within_noise{};  ///< Over the limit, but chance may be why.
  std::vector<slowdown> only_waiting{};  ///< Over the limit by waiting for ranks that are no later.
};

/// `by_name` is asked too, since a range that has moved to another parent has only its name left.
verdict judge(comparison const& shown, comparison const& by_name, double percent);

/// The names of the old side's ranges that the new side lacks, but for MPI calls.
std::vector<label> missing_ranges(comparison const& by_name);

/// A gate must not pass because there was less to judge.
enum class unfit { failed, incomplete, missing_ranks, repeated_ranks };

/// Ranks may be missing only if every run lacks the same ones, as when some make no NVTX call.
std::optional<unfit> why_unfit(experiment const& before, experiment const& after);

}  // namespace x3d2::prof
