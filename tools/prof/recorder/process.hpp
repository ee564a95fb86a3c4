// The threads of one process, and the way into each one's log.
//
// Nothing here is ever destroyed, because a program's own destructors may still call NVTX.
#pragma once

#include <exception>
#include <string_view>
#include <type_traits>

#include "recorder/connection.hpp"
#include "recorder/fork_state.hpp"
#include "recorder/thread_log.hpp"
#include "recorder/unobtrusive.hpp"

namespace x3d2::prof::recorder {

struct thread_state {
  static constexpr std::uint32_t no_log = UINT32_MAX;

  thread_log* log = nullptr;
  std::uint32_t generation = no_log;  ///< The log's, except while `is_forking`.
  bool volatile busy = false;         ///< The recorder is at work on this thread.
  bool is_forking = false;            ///< Between the recorder's fork handlers, where it needs any.
  std::uint32_t log_generation = no_log;

  /// False in a forked child too, while the log is still its parent's.
  bool has_own_log() const noexcept {
    return generation == since_fork->generation.load(std::memory_order_relaxed);
  }
};

// Any other model allocates at a thread's first use, which may be in a signal handler or in the
// program's allocator, and ends the program if that fails.
[[gnu::tls_model("initial-exec")]] inline thread_local thread_state this_thread;

thread_log& adopt_thread();

/// The caller holds a cold_section.
std::vector<thread_log*> const& all_logs();

void set_thread_name(thread_log& caller, std::uint32_t thread_id, std::string_view text);

/// Every entry point runs through this. It drops a call made while the recorder is already at
/// work on the thread, from a signal handler or an annotated allocator, and lets nothing throw.
template <class Action, class Result = std::invoke_result_t<Action, thread_log&>>
Result with_log(Action action) noexcept {
  if (this_thread.busy) return Result();
  struct busy_scope {
    errno_guard programs_errno;
    ~busy_scope() { this_thread.busy = false; }
  } const scope;
  this_thread.busy = true;
  try {
    return action(this_thread.has_own_log() ? *this_thread.log : adopt_thread());
  } catch (std::exception const&) {
    report_out_of_memory();
    return Result();
  }
}

/// The same for try_push and try_pop, which need no such care. Returns -1 if it did nothing.
template <class Attempt>
int try_with_log(Attempt attempt) noexcept {
  thread_state& state = this_thread;
  if (state.busy || !state.has_own_log()) return -1;
  state.busy = true;
  std::atomic_signal_fence(std::memory_order_seq_cst);
  int const level = attempt(*state.log);
  std::atomic_signal_fence(std::memory_order_seq_cst);
  state.busy = false;
  return level;
}

}  // namespace x3d2::prof::recorder
