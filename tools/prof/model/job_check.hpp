// Whether some ranks are the whole of one job, and no more.
#pragma once

#include <optional>
#include <utility>
#include <vector>

#include "model/profile.hpp"

namespace x3d2::prof {

/// Runs of consecutive numbers, each as its first and its last.
using number_runs = std::vector<std::pair<int, int>>;

number_runs runs_in(std::vector<int> numbers);

/// Positions are those of the ranks as they were given.
struct job_check {
  std::vector<std::size_t> jobs;  ///< The first rank of each distinct job id and size.

  /// Where there is no job id: a rank that began after another had ended, or has another command.
  std::optional<std::pair<std::size_t, std::size_t>> began_after_ended;
  std::optional<std::size_t> other_command;

  bool numbered = false;  ///< No rank came from a launcher.
  number_runs repeated, missing;
};

job_check check_job(std::vector<rank_profile> const& ranks);

/// Some of the ranks of a job, as one file holds them.
struct job_part {
  run_description run;
  std::vector<int> ranks;
};

/// The positions of each job's parts. Parts are of one job if they agree in its id and its size and
/// have no rank in common. Where launches have no id, their order in time tells them apart.
std::vector<std::vector<std::size_t>> sort_into_jobs(std::vector<job_part> const& parts);

/// The positions of the parts that a later and smaller job would have left in place, had it the
/// same output name: their job has none but higher ranks than that one.
std::vector<std::size_t> find_left_over(std::vector<job_part> const& parts);

}  // namespace x3d2::prof
