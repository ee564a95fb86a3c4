#pragma once

#include "model/rank_spread.hpp"
#include "terminal/page.hpp"

namespace x3d2::prof {

/// Each range's work over the ranks, with its waiting.
class rank_table {
 public:
  /// Takes a job that is not flattened. The sums over the ranks are made here, once.
  rank_table(profile const& job, bool flat);

  /// `tree` is the job's, flattened if the table is flat.
  void add_to(page& out, row_tree const& tree, std::size_t depth) const;

 private:
  std::unordered_map<std::size_t, row_spread> spreads_;
  rank_spread outside_ranges_;
};

/// Says, for a job or one of its ranks, when MPI calls were not timed and why that matters.
void add_mpi_advice(page& out, profile const& shown);

}  // namespace x3d2::prof
