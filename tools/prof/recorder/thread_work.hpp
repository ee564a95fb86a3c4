// When each thread computed, and what is kept of it so that the slowest can be named.
#pragma once

#include <optional>
#include <unordered_map>

#include "recorder/call_tree.hpp"

namespace x3d2::prof::recorder {

/// All that the scheduler has given a thread of this process, if the kernel says.
std::optional<scheduling> scheduling_of(std::uint32_t thread_id) noexcept;

/// Measures the pauses in each *stretch*, which is the time from one event of a thread to its next.
/// A pause makes its stretch long, so the kernel is asked only after a long one.
class pause_meter {
 public:
  bool needs_reading(std::uint64_t stretch_ns) const noexcept { return stretch_ns >= brief_ns_; }

  /// For the stretch of `ns` that ends `now`, on the calling thread.
  pauses read(live::thread& thread, std::uint64_t now, std::uint64_t ns) noexcept;

  /// While polling, a stretch in which the thread does next to nothing is all waiting.
  void set_polling(bool polling) noexcept { brief_ns_ = polling ? 0 : least_pause_ns; }

 private:
  static constexpr std::uint64_t least_pause_ns = 50'000;  // The kernel's slack for a timer.

  std::uint64_t brief_ns_ = 0;
  std::uint64_t off_core_ns_ = 0;  ///< The clock less the thread's CPU time. Zero until read.
  std::uint64_t queued_ns_ = 0;
};

/// Sums up the threads that have used one log, in one record for each name however many they are.
class ended_threads {
 public:
  /// For the thread that is ending, whose ranges are all closed.
  void add(live_writer& file, call_tree const& tree, stored<live::thread> thread);

 private:
  struct of_name {
    struct {
      std::int64_t work_ns;
      pauses paused;
      std::uint64_t calls, ends_ns;
    } sums{};  ///< Of all those threads, the one that is ending too.
    live::ended_threads* record = nullptr;
  };

  std::unordered_map<name const*, of_name> names_;
};

}  // namespace x3d2::prof::recorder
