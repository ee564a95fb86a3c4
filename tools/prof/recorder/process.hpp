// The recorder's state in one process: its link to the command, its threads, and forks.
//
// Nothing here is ever destroyed, because a program's own destructors may still call NVTX.
#pragma once

#include <exception>
#include <string_view>
#include <type_traits>

#include "recorder/thread_log.hpp"

namespace x3d2::prof::recorder {

/// Finds the command's live directory, once. Without one, it says so and returns false.
bool attach() noexcept;

/// The clock of the run. Valid after attach().
run_clock shared_clock() noexcept;

/// Where the library's range `capture` is seen to open and to close the profiled window.
std::uint64_t start_range(thread_log& log, name const& label, payload value);
void end_range(thread_log& log, std::uint64_t id);

void set_site(name const& of, std::string_view file, unsigned line);
void set_thread_name(thread_log& caller, std::uint32_t thread_id, std::string_view text);

struct thread_state {
  thread_log* log;
  bool volatile busy;  ///< The recorder is at work on this thread.
};
inline thread_local thread_state this_thread;

inline thread_state& look_up_thread() noexcept {
  thread_state* state = &this_thread;
  asm("" : "+r"(state));  // Otherwise the compiler looks the address up again at each use.
  return *state;
}

thread_log& adopt_thread();
void report_out_of_memory() noexcept;

/// Every entry point runs through this. It drops a call made while the recorder is already at
/// work on the thread, from a signal handler or an annotated allocator, and lets nothing throw.
template <class Action, class Result = std::invoke_result_t<Action, thread_log&>>
Result with_log(Action action) noexcept {
  thread_state& state = look_up_thread();
  if (state.busy) return Result();
  struct busy_scope {
    thread_state& of;
    ~busy_scope() { of.busy = false; }
  } const scope{state};
  state.busy = true;
  try {
    return action(state.log ? *state.log : adopt_thread());
  } catch (std::exception const&) {
    report_out_of_memory();
    return Result();
  }
}

/// The same for try_push and try_pop, which need no such care. Returns -1 if it did nothing.
template <class Attempt>
int try_with_log(Attempt attempt) noexcept {
  thread_state& state = look_up_thread();
  if (state.busy || !state.log) return -1;
  state.busy = true;
  std::atomic_signal_fence(std::memory_order_seq_cst);
  int const level = attempt(*state.log);
  std::atomic_signal_fence(std::memory_order_seq_cst);
  state.busy = false;
  return level;
}

}  // namespace x3d2::prof::recorder
