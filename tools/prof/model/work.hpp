// Work and waiting. Waiting is time in MPI calls and between polls, or in CUDA calls that block for
// the GPU. Work is the rest of a range's own time, and a rank's own I/O through MPI.
#pragma once

#include <map>
#include <unordered_map>
#include <vector>

#include "model/profile.hpp"

namespace x3d2::prof {

bool is_mpi_call(label const& id);
bool is_mpi_start_up(label const& id);
bool has_mpi_calls(row_tree const& tree);

/// An MPI call that another rank can hold up, which start-up and a rank's own I/O are not.
bool waits_for_ranks(label const& id);

/// A rank's time in such calls and between polls, by row. The root stands for no range.
std::map<std::size_t, std::uint64_t> rank_waits(row_tree const& tree, rank_profile const& rank);

/// Whatever happens inside an MPI call is waiting for MPI, be it a range or a wait for the GPU.
struct time_split {
  std::uint64_t work_ns = 0, own_gpu_wait_ns = 0;  ///< Without inner ranges.
  std::uint64_t mpi_ns = 0, waiting_ns = 0;        ///< With inner ranges, and recursion once.
  std::uint64_t in_mpi_calls_ns = 0;               ///< Likewise, with I/O and without polling.
  pauses paused{};                                 ///< Of the work.
  std::uint64_t calls = 0, main_calls = 0;
};

class time_splitter {
 public:
  /// By row, for the rows that have any time.
  using splits = std::unordered_map<std::size_t, time_split>;

  /// For the rows of `tree`, which is not flattened and must outlive this.
  explicit time_splitter(row_tree const& tree);

  /// For the rows of `flat`, which is `tree` flattened.
  time_splitter(row_tree const& tree, row_tree flat);

  splits of_all() const;

  /// For the part of the tree that one rank or thread measured.
  using figures = std::vector<rank_profile::figure>;
  splits of(figures const& measurements) const;
  std::uint64_t mpi_ns(figures const& measurements) const;

 private:
  class tally;

  row_tree const& tree_;
  std::vector<bool> in_mpi_, in_own_io_;
  std::vector<std::size_t> shown_as_;
};

}  // namespace x3d2::prof
