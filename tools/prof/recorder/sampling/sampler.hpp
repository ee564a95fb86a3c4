// Samples each thread by a timer on its own CPU clock.
//
// A thread that sleeps uses no CPU time, so it gets no signal. The kernel raises the signal of such
// a timer as the thread returns to its own code, so no system call is interrupted either.
#pragma once

#include <csignal>

#include "recorder/sampling/c_library.hpp"

namespace x3d2::prof::recorder::sampler {

/// Not SIGPROF: gprof and other profilers use that, and a stray one ends a program that has reset
/// its handlers. Hardly any program uses this one, and its default action is to be ignored.
inline constexpr int timer_signal = SIGURG;

/// Loaded any later, as NVTX loads it, the recorder would not see the program's threads and
/// signals.
bool is_preloaded() noexcept;

/// Begins with the calling thread, at the first call, if the run asked for samples.
void start() noexcept;

/// False without --sample, after yield_signal(), and in the child of a vfork.
bool is_running() noexcept;

/// Samples the calling thread, which is new, until it ends.
void add_this_thread() noexcept;

/// Stands in for sigaltstack. The program's stack takes the place of the sampler's, which it never
/// sees. A thread is not sampled while it has one that is too small.
int change_signal_stack(c_library::stack_function* next, stack_t const* wanted,
                        stack_t* old) noexcept;

/// The action that the program believes the signal to have: the default, or to ignore it.
struct sigaction& apparent_action() noexcept;

/// Stops for good, and leaves the signal to the program with no sample pending.
void yield_signal() noexcept;

inline bool is_ignoring(sighandler_t handler) noexcept {
  return handler == SIG_DFL || handler == SIG_IGN;
}

/// Whether a mask names the signal in particular, as one for sigwait would. One that was made by
/// sigfillset does not, and is told by a signal that Linux never raises.
inline bool singles_out_signal(sigset_t const& mask) noexcept {
  return sigismember(&mask, timer_signal) == 1 && sigismember(&mask, SIGSTKFLT) != 1;
}

}  // namespace x3d2::prof::recorder::sampler
