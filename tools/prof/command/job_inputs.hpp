// From several inputs to the jobs that they make up.
#pragma once

#include <string>
#include <vector>

#include "command/inputs.hpp"
#include "model/comparison.hpp"

namespace x3d2::prof {

struct loaded_inputs {
  profile whole;
  std::vector<std::string> sources;  ///< The file of each of its ranks.
  std::size_t failures = 0;
};

/// Several inputs are merged into a job, and those without a rank are numbered in order. One that
/// cannot be read is reported and left out. So are, here and below, those that a later and
/// smaller job left in place.
loaded_inputs load_together(std::vector<fs::path> const& inputs);

/// One profile for each job, in which the ranks have no figures. Throws if an input cannot be read.
experiment load_jobs(std::vector<fs::path> const& inputs);

}  // namespace x3d2::prof
