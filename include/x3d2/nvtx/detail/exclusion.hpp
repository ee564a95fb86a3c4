// Keeps the library from running into itself: on one thread, and between threads.
#pragma once

#include <x3d2/nvtx/detail/state.hpp>

#include <sched.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <cstdint>
#include <ctime>

X3D2_NVTX_DETAIL_BEGIN_HIDDEN

inline thread_local thread_state* known_thread = nullptr;

X3D2_NVTX_DETAIL_COLD thread_state& meet_thread() noexcept {
  thread_state& thread = process().this_thread();
  if (thread.number == 0) {
    std::uint32_t const number = ++process().threads_seen;
    thread.error_number = &errno;
    thread.frames = thread.inline_frames;
    thread.capacity = thread_state::inline_capacity;
    // Each thread has its own tokens, so that an end on another thread finds nothing.
    thread.last_token = std::uint64_t{number % (1U << 23U)} << 40U;
    std::atomic_signal_fence(std::memory_order_seq_cst);
    thread.number = number;
  }
  known_thread = &thread;
  return thread;
}

/// One call into the library. A nested one, from a signal handler, the tool or an annotated
/// allocator, must annotate nothing. The program's errno is put back.
class visit {
 public:
  X3D2_NVTX_DETAIL_INLINE visit() noexcept
      : thread{X3D2_NVTX_DETAIL_UNLIKELY(known_thread == nullptr) ? meet_thread() : *known_thread},
        nested{thread.busy},
        saved_errno_{*thread.error_number} {
    thread.busy = true;
    std::atomic_signal_fence(std::memory_order_seq_cst);
  }
  visit(visit const&) = delete;
  visit& operator=(visit const&) = delete;
  X3D2_NVTX_DETAIL_INLINE ~visit() {
    *thread.error_number = saved_errno_;
    std::atomic_signal_fence(std::memory_order_seq_cst);
    thread.busy = nested;
  }

  thread_state& thread;
  bool const nested;

 private:
  int const saved_errno_;
};

/// Holds a lock, for rare work only. The lock names its owner, so a signal handler does not wait
/// for its own thread, nor a forked child for a thread that it lacks. Either may therefore see
/// guarded data half done: publish each change with one store.
class hold {
 public:
  static constexpr std::uint32_t for_ever = ~std::uint32_t{};

  /// With a null `lock` it holds nothing.
  explicit hold(visit const& caller, lock_word* lock = &process().lock,
                std::uint32_t patience_ms = for_ever) noexcept {
    if (lock != nullptr) acquire(caller, *lock, patience_ms);
  }
  hold(hold const&) = delete;
  hold& operator=(hold const&) = delete;
  ~hold() {
    if (taken_ != nullptr) taken_->store(0, std::memory_order_release);
  }

  [[nodiscard]] bool gave_up() const noexcept { return gave_up_; }

 private:
  X3D2_NVTX_DETAIL_COLD void acquire(visit const& caller, lock_word& lock,
                                     std::uint32_t patience_ms) noexcept {
    constexpr std::uint64_t yields_before_sleep = 1000;
    auto const process_id = static_cast<std::uint64_t>(getpid());
    std::uint64_t const me = process_id << 32U | caller.thread.number;
    for (std::uint64_t attempt = 0;; ++attempt) {
      std::uint64_t owner = lock.load(std::memory_order_relaxed);
      if (owner == me) return;
      if (owner >> 32U != process_id && lock.compare_exchange_strong(owner, me)) break;
      if (attempt < yields_before_sleep) {
        sched_yield();
      } else if (attempt - yields_before_sleep < patience_ms) {
        timespec const millisecond{0, 1000000};
        nanosleep(&millisecond, nullptr);
      } else {
        gave_up_ = true;
        return;
      }
    }
    taken_ = &lock;
  }

  lock_word* taken_ = nullptr;
  bool gave_up_ = false;
};

/// Runs one of NVTX's start-ups, whose own lock is unsound through CUDA 12.8, on one thread only.
/// False if NVTX may not be called: this process was forked in the middle of it, or it has stalled,
/// as when it waits for the loader's lock and the caller holds that.
template <class Start>
bool start_once(visit const& caller, std::atomic<progress>& state, Start start) noexcept {
  if (state.load(std::memory_order_acquire) == progress::done) return true;
  constexpr std::uint32_t patience_ms = 10000;
  hold const guard{caller, &this_module.start_lock, this_module.start_stalled ? 0 : patience_ms};
  if (guard.gave_up()) {
    this_module.start_stalled = true;
  } else if (state == progress::not_begun) {
    state = progress::begun;
    start();
    state = progress::done;
  }
  return state == progress::done;
}

X3D2_NVTX_DETAIL_END_HIDDEN
