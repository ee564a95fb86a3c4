// The functions whose sampled CPU time differs between two experiments.
#pragma once

#include "model/profile.hpp"
#include "model/repeats.hpp"

namespace x3d2::prof {

struct function_change {
  sampled_function function;
  change own_ns;  ///< With its system time. Waiting is a function of its own.

  double growth_ns() const { return own_ns.after.median() - own_ns.before.median(); }
};

/// The largest change first; nothing unless every run was sampled. Functions are matched by name,
/// since a build may have moved. A change counts if it is 1 % of the CPU time, is three times what
/// the numbers of samples leave to chance, and separates all old runs from all new ones.
std::optional<std::vector<function_change>> changed_functions(std::vector<profile> const& before,
                                                              std::vector<profile> const& after);

}  // namespace x3d2::prof
