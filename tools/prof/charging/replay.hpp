// Goes through what the host and the GPU did in the order of time, once both are known, and charges
// idle time, waiting and memory to the ranges.
#pragma once

#include <map>
#include <queue>

#include "charging/idleness.hpp"
#include "charging/waits.hpp"

namespace x3d2::prof::charging {

using call_pointer = std::shared_ptr<known_call>;

/// Something that a thread did.
struct step {
  enum class type : std::uint8_t { entered, left, started, ended, called, returned, retired };

  std::uint64_t ns;
  account* range;  ///< After `left`, the one that is now innermost.
  std::uint32_t thread;
  type what;
};

/// Adds to a figure of the ranges at `where`, and of those around them.
void credit(place const& where, std::uint64_t gpu_time::*figure, std::uint64_t amount) noexcept;

class replay {
 public:
  replay(process_gpu& totals, window const& profiled)
      : idle{totals.use.no_range}, totals_{totals}, profiled_{profiled} {}

  idleness idle;

  /// These may come in any order, and take effect at their times.
  void add(work const& ran, call_pointer launch, bool is_profiled);
  void add(memory_change const& change) { memory_changes_.emplace(change.ns, change); }

  /// Steps come in the order of their times. `call` is for `called`.
  void take(step const& next, call_pointer call);

  /// All that happened before this time has been added.
  void advance(std::uint64_t ns);

  /// Runs of polls that ended before this time cannot go on.
  void end_polls(std::uint64_t ns);

  /// While it is set, the GPU may have work that has not been added.
  bool is_blind = false;

 private:
  struct queued_work {
    work ran;
    call_pointer launch;
    bool is_profiled;

    bool operator<(queued_work const& other) const { return ran.begin_ns > other.ran.begin_ns; }
  };

  struct call_under_way {
    call_pointer call;
    wait_judge::backlog ahead;
    std::uint64_t useful_ns = 0;
  };

  void begin_call(idleness::activity& doing, call_pointer call);
  void end_call(call_under_way& ending);
  void change_memory(memory_change const& change);
  void raise_peaks(open_ranges const& open, std::uint64_t ns) const;

  /// For how long the GPU has run anything but copies of pageable memory.
  std::uint64_t useful_ns(std::uint64_t now_ns) const noexcept;

  process_gpu& totals_;
  window const& profiled_;
  wait_judge waits_;
  std::priority_queue<queued_work> work_;
  std::vector<call_under_way> calls_;  ///< By thread.
  std::uint64_t useful_ns_ = 0, useful_until_ns_ = 0;
  std::uint64_t unmatched_frees_ = 0;

  std::multimap<std::uint64_t, memory_change> memory_changes_;
  std::map<std::pair<std::uint64_t, std::uint64_t>, std::size_t> held_;  ///< By address and size.
  std::uint64_t held_bytes_ = 0;
};

}  // namespace x3d2::prof::charging
