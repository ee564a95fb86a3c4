// What an MPI launcher, torchrun or Slurm says of a process, through the environment alone.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "model/profile.hpp"

namespace x3d2::prof {

/// From lines of NAME=value, as the recorder keeps them. What is malformed gives no rank.
/// Nor has a spawned process one, since its number is also that of one of its parents.
placement placement_from(std::string_view variables);

/// Whether MPI_Comm_spawn started the process that has these variables.
bool was_spawned(std::string_view variables);

/// The job, rank, host, start time and switches of a run that begins now.
run_description describe_run(std::vector<std::string> command);

/// Fills in %r, %j, %h, %p and %%. If that leaves ranks to collide, the rank goes before the
/// extension.
std::string output_name(std::string const& pattern, run_description const& run);

/// `p.json` and `3` give `p.3.json`.
std::string name_with_rank(std::string const& name, std::string const& rank);

}  // namespace x3d2::prof
