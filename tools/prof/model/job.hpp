// Jobs: profiles that keep each rank's figures beside the sum of them all.
#pragma once

#include <optional>
#include <utility>
#include <vector>

#include "model/profile.hpp"

namespace x3d2::prof {

/// Makes a job of one rank from a profile that has a rank. A job is returned as it is.
profile as_job(profile one);

/// Adds all that `other` measured, its ranks too, and leaves the description of the run alone.
void add_measurements(profile& into, profile other);

/// Joins two jobs. The result lasts as long as the longer, and ends as the worse.
void merge(profile& job, profile other);

/// Sorts the ranks, and makes one of those with the same number, as the processes of one rank have.
void join_equal_ranks(profile& job);

/// A job holds its ranks in the order of their files, and a shell lists 10 before 2.
std::vector<rank_profile const*> in_rank_order(profile const& job);

/// One rank's own rows.
row_tree tree_of(rank_profile const& rank, row_tree const& job_tree);

/// Gives `rank` the figures of `own`, adding to `job_tree` any rows that it lacks.
void set_figures(rank_profile& rank, row_tree const& own, row_tree& job_tree);

/// One row a name. A job is flattened rank by rank, since recursion may differ between them.
profile flattened(profile whole);

/// The ranks that have the same ranges open.
struct open_group {
  kind of = kind::push_pop;
  call_path path;  ///< Empty for the ranks that are in no range.
  std::vector<int> ranks;
  std::uint64_t least_ns = UINT64_MAX, most_ns = 0;
};

/// The smallest groups of push/pop ranges come last: the odd rank out is usually why a job hangs.
std::vector<open_group> open_groups_of(profile const& job);

}  // namespace x3d2::prof
