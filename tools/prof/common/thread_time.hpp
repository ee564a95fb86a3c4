// How threads' time is compared, in terms that the recorder and the command share.
#pragma once

#include <algorithm>
#include <cstdint>

#include "common/clock.hpp"

namespace x3d2::prof {

inline constexpr char const* mpi_domain = "MPI";

/// What the kernel's scheduler gave a thread.
struct scheduling {
  std::uint64_t running_ns, queued_ns;  ///< On a core, and ready to run but kept off one.

  void add(scheduling const& other) noexcept {
    running_ns += other.running_ns;
    queued_ns += other.queued_ns;
  }
};

/// The parts of a range's own time in which the thread did not compute. They do not overlap.
struct pauses {
  std::uint64_t asleep_ns, queued_ns;
  std::uint64_t polling_ns;  ///< After a poll of MPI that found nothing.

  std::uint64_t all_ns() const noexcept { return asleep_ns + queued_ns + polling_ns; }

  void add(pauses const& other) noexcept {
    asleep_ns += other.asleep_ns;
    queued_ns += other.queued_ns;
    polling_ns += other.polling_ns;
  }
};

/// How the work of one range is shared among any number of threads.
struct work_shares {
  struct time {
    std::uint64_t work_ns, undisturbed_ns, computing_ns;  ///< Less queueing, and then less sleep.
    std::uint64_t calls, ends_ns;  ///< The sum of the times at which the calls ended, which wraps.

    static time of(std::uint64_t work_ns, pauses const& paused, std::uint64_t calls = 0,
                   std::uint64_t ends_ns = 0) noexcept {
      return {work_ns, elapsed(paused.queued_ns, work_ns),
              elapsed(paused.queued_ns + paused.asleep_ns, work_ns), calls, ends_ns};
    }

    time without(time const& part) const noexcept {
      return {elapsed(part.work_ns, work_ns), elapsed(part.undisturbed_ns, undisturbed_ns),
              elapsed(part.computing_ns, computing_ns), calls - part.calls, ends_ns - part.ends_ns};
    }
  };

  std::uint64_t threads;
  time all, most;  ///< `most` is that of the thread that computed longest.
  std::uint64_t least_undisturbed_ns, least_computing_ns;

  static work_shares of_one(time const& own) noexcept {
    return {1, own, own, own.undisturbed_ns, own.computing_ns};
  }

  /// Returns whether the slowest thread is now the other's.
  bool add(work_shares const& other) noexcept {
    if (threads == 0) return (*this = other).threads != 0;
    if (other.threads == 0) return false;
    bool const slower = other.most.computing_ns != most.computing_ns
                            ? other.most.computing_ns > most.computing_ns
                            : other.most.work_ns > most.work_ns;
    if (slower) most = other.most;
    least_undisturbed_ns = std::min(least_undisturbed_ns, other.least_undisturbed_ns);
    least_computing_ns = std::min(least_computing_ns, other.least_computing_ns);
    all = {all.work_ns + other.all.work_ns, all.undisturbed_ns + other.all.undisturbed_ns,
           all.computing_ns + other.all.computing_ns, all.calls + other.all.calls,
           all.ends_ns + other.all.ends_ns};
    threads += other.threads;
    return slower;
  }
};

}  // namespace x3d2::prof
