// What a profile keeps of single threads. It does not grow with their number.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "common/thread_time.hpp"
#include "model/row_tree.hpp"

namespace x3d2::prof {

struct thread_id {
  std::int64_t process = 0, thread = 0;
  std::string name;
  std::optional<int> rank{};  ///< Set in the profile of a job.
};

/// The profiled time of a main thread that calls MPI. All zero for any other.
struct main_thread_time {
  std::uint64_t outside_mpi_ns = 0;
  std::uint64_t outside_ranges_ns = 0;  ///< The part of that in no range.
  std::uint64_t queued_ns = 0;          ///< The part of it spent ready to run, but without a core.
  std::uint64_t probes = 0, probe_ns = 0;  ///< Only passed on, from profiles of release 1.1.
  pauses paused{};                         ///< Of the time in no range.

  std::uint64_t work_ns() const { return elapsed(paused.polling_ns, outside_ranges_ns); }
  bool is_known() const { return outside_mpi_ns != 0; }
  void add(main_thread_time const& other);
};

/// One range's work over the two or more threads of a process that ran it.
struct thread_spread {
  work_shares shares{};
  thread_id slowest;

  /// If all ran it equally often: how much later than the others the slowest left it, in all.
  std::optional<std::uint64_t> left_later_ns{};

  /// The mean of the other threads. Of two or more, the one that computed least is left out, since
  /// a thread that only hands out work would make all the rest look slow.
  double usual_computing_ns() const;
  double excess_ns() const;
};

using thread_spreads = std::map<label, thread_spread>;

/// Threads are compared only within a process. For each range, the most uneven process is kept.
void keep_most_uneven(thread_spreads& into, thread_spreads const& other);

}  // namespace x3d2::prof
