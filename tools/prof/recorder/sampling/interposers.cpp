// With --sample the recorder is preloaded, and these stand in front of the C library's functions:
// to learn of each new thread, and to keep the sampler's signal out of the program's way.
#include <pthread.h>
#include <threads.h>

#include <new>
#include <utility>

#include "recorder/sampling/c_library.hpp"
#include "recorder/sampling/mappings.hpp"
#include "recorder/sampling/sampler.hpp"

namespace x3d2::prof::recorder {
namespace {

using c_library::next_definition;
using sampler::timer_signal;

template <class Result>
struct thread_start {
  Result (*routine)(void*);
  void* argument;
};

// pthread_exit unwinds through this frame with the program's unwinder, so it has no cleanups.
template <class Result>
Result run_sampled(void* allocated) {
  thread_start<Result> const start = *static_cast<thread_start<Result>*>(allocated);
  delete static_cast<thread_start<Result>*>(allocated);
  sampler::add_this_thread();
  return start.routine(start.argument);
}

template <class Result, class Create>
int create_sampled(Result (*routine)(void*), void* argument, Create create) noexcept {
  sampler::start();  // Libraries such as OpenBLAS make their threads before our constructor runs.
  auto* const start =
      sampler::is_running() ? new (std::nothrow) thread_start<Result>{routine, argument} : nullptr;
  if (!start) return create(routine, argument);
  int const error = create(run_sampled<Result>, start);
  if (error != 0) delete start;
  return error;
}

// Both the default action and SIG_IGN ignore the signal, so the sampler may stay behind either.
bool stays_behind(int number, sighandler_t handler) noexcept {
  if (number != timer_signal || !sampler::is_running()) return false;
  if (sampler::is_ignoring(handler)) return true;
  sampler::yield_signal();
  return false;
}

using handler_function = sighandler_t(int, sighandler_t);

sighandler_t set_handler(next_definition<handler_function>& next, int number,
                         sighandler_t handler) noexcept {
  if (!stays_behind(number, handler)) return next.get()(number, handler);
  return std::exchange(sampler::apparent_action().sa_handler, handler);
}

// A blocked sample would stay pending, and end the program's next pselect or sigwait at once.
int set_mask(c_library::mask_function* next, int how, sigset_t const* mask,
             sigset_t* old) noexcept {
  if (!mask || how == SIG_UNBLOCK || sigismember(mask, timer_signal) != 1 ||
      !sampler::is_running()) {
    return next(how, mask, old);
  }
  sigset_t applied = *mask;
  if (sampler::singles_out_signal(applied)) {
    sampler::yield_signal();
  } else {
    sigdelset(&applied, timer_signal);
  }
  return next(how, &applied, old);
}

// A handler on an alternate stack has no room for a sample on top of it, so samples wait until it
// returns. The second signal keeps that mask from being taken for a claim on the first.
constexpr std::array held_back{timer_signal, SIGSTKFLT};
std::array<std::array<std::atomic<bool>, held_back.size()>, NSIG> added_to_mask;

int set_other_action(int number, struct sigaction const* action, struct sigaction* old) noexcept {
  bool const holds_back = action && (action->sa_flags & SA_ONSTACK) != 0 && sampler::is_running();
  struct sigaction applied {};
  std::array<bool, held_back.size()> added{};
  if (holds_back) applied = *action;
  for (std::size_t index = 0; holds_back && index < held_back.size(); ++index) {
    added[index] = sigismember(&applied.sa_mask, held_back[index]) == 0;
    sigaddset(&applied.sa_mask, held_back[index]);
  }
  int const error = c_library::set_action.get()(number, holds_back ? &applied : action, old);
  for (std::size_t index = 0; error == 0 && index < held_back.size(); ++index) {
    std::atomic<bool>& was_added = added_to_mask[static_cast<std::size_t>(number)][index];
    if (old && was_added) sigdelset(&old->sa_mask, held_back[index]);
    if (action) was_added = added[index];
  }
  return error;
}

next_definition<c_library::stack_function> next_sigaltstack{"sigaltstack"};
next_definition<c_library::mask_function> next_sigprocmask{"sigprocmask"};
next_definition<handler_function> next_signal{"signal"};
next_definition<handler_function> next_sysv_signal{"__sysv_signal"};

// Signal handlers call these, and may not call dlsym.
[[gnu::constructor]] void load() {
  if (!sampler::is_preloaded()) return;
  c_library::set_action.get();
  c_library::set_thread_mask.get();
  next_sigaltstack.get();
  next_sigprocmask.get();
  next_signal.get();
  next_sysv_signal.get();
  sampler::start();
}

}  // namespace
}  // namespace x3d2::prof::recorder

using namespace x3d2::prof::recorder;

#pragma GCC visibility push(default)
extern "C" {

int pthread_create(pthread_t* thread, pthread_attr_t const* attributes, void* (*routine)(void*),
                   void* argument) noexcept {
  static next_definition<int(pthread_t*, pthread_attr_t const*, void* (*)(void*), void*)> next{
      "pthread_create"};
  return create_sampled(routine, argument, [&](auto* run, void* data) {
    return next.get()(thread, attributes, run, data);
  });
}

int thrd_create(thrd_t* thread, thrd_start_t routine, void* argument) {
  static next_definition<int(thrd_t*, thrd_start_t, void*)> next{"thrd_create"};
  return create_sampled(routine, argument,
                        [&](auto* run, void* data) { return next.get()(thread, run, data); });
}

int sigaction(int number, struct sigaction const* action, struct sigaction* old) noexcept {
  if (!stays_behind(number, action ? action->sa_handler : SIG_DFL)) {
    return set_other_action(number, action, old);
  }
  struct sigaction const before = sampler::apparent_action();
  if (action) sampler::apparent_action() = *action;
  if (old) *old = before;
  return 0;
}

sighandler_t signal(int number, sighandler_t handler) noexcept {
  return set_handler(next_signal, number, handler);
}

// What signal() is in a program that was compiled as strict ISO C.
sighandler_t __sysv_signal(int number, sighandler_t handler) noexcept {
  return set_handler(next_sysv_signal, number, handler);
}

sighandler_t sysv_signal(int number, sighandler_t handler) noexcept {
  return set_handler(next_sysv_signal, number, handler);
}

sighandler_t sigset(int number, sighandler_t handler) noexcept {
  static next_definition<handler_function> next{"sigset"};
  return set_handler(next, number, handler);
}

int sigaltstack(stack_t const* wanted, stack_t* old) noexcept {
  return sampler::change_signal_stack(next_sigaltstack.get(), wanted, old);
}

int sigprocmask(int how, sigset_t const* mask, sigset_t* old) noexcept {
  return set_mask(next_sigprocmask.get(), how, mask, old);
}

int pthread_sigmask(int how, sigset_t const* mask, sigset_t* old) noexcept {
  return set_mask(c_library::set_thread_mask.get(), how, mask, old);
}

int dlclose(void* library) noexcept {
  static next_definition<int(void*)> next{"dlclose"};
  int const error = next.get()(library);
  forget_mappings();
  return error;
}

}  // extern "C"
#pragma GCC visibility pop
