// SPDX-License-Identifier: BSD-3-Clause
// The state of the process and of this module, and what guards it. Both are initialised at compile
// time and never destroyed, so they are valid in every constructor and destructor.
#pragma once

#include <x3d2/nvtx/detail/runtime/memory.hpp>

#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <string_view>

X3D2_NVTX_DETAIL_BEGIN_HIDDEN

inline module_state this_module;

/// Where this module keeps its literals. Set before its gate opens.
inline os::address_range module_constants;

extern "C" {
X3D2_NVTX_DETAIL_EXPORTED inline process_state x3d2_nvtx_process_v1{&owned_thread_state,
                                                                    own_memory};
}

#if defined(_WIN32)
inline atomic<process_state*> known_process{};

inline process_state& process() noexcept {
  if (known_process == nullptr) {
    os::error_codes const errors{nullptr};
    known_process = static_cast<process_state*>(
        os::first_offered("x3d2_nvtx_process_v1", &x3d2_nvtx_process_v1));
    errors.restore(nullptr);
  }
  return *known_process;
}
#else
X3D2_NVTX_DETAIL_INLINE process_state& process() noexcept { return x3d2_nvtx_process_v1; }
#endif

inline bool owns_process_state() noexcept { return process().this_thread == &owned_thread_state; }

/// Where to keep what modules share: in the one that owns the process's state, if that has a store.
inline module_memory* shared_memory() noexcept {
  return process().has_memory ? reinterpret_cast<module_memory*>(process().domains.slots.load())
                              : nullptr;
}

constexpr shared_text shared(std::string_view text) noexcept { return {text.size(), text.data()}; }
constexpr std::string_view view_of(shared_text text) noexcept { return {text.data, text.size}; }

inline std::string_view view_of(label_text text) noexcept {
  if (text.size != label_text::unmeasured) return {text.data, text.size};
  return text.data != nullptr ? text.data : "(null)";
}

X3D2_NVTX_DETAIL_INLINE thread_state*& known_thread() noexcept {
  return os::per_thread<struct known_tag, no_pointer_yet>();
}

inline constexpr unsigned thread_number_shift = 40;  // in a token

X3D2_NVTX_DETAIL_RARE thread_state& meet_thread() noexcept {
  os::error_codes const errors{&errno};
  thread_state& thread = process().this_thread();
  if (thread.number == 0) {
    std::uint32_t const number = process().threads_seen.fetch_add(1) + 1;
    thread.error_number = &errno;
    thread.frames = inline_frames_of(thread);
    thread.capacity = thread_state::inline_capacity;
    // Each thread has its own tokens, so that an end on another thread finds nothing.
    thread.last_token = std::uint64_t{number % (1U << 23U)} << thread_number_shift;
    signal_fence();
    thread.number = number;
  }
  if (thread.capacity != 0) known_thread() = &thread;  // not the owner's `no_thread_state`
  errors.restore(&errno);
  return thread;
}

/// One call into the library. A nested one, from a signal handler, the tool or an annotated
/// allocator, must annotate nothing. The program's errno is put back.
class reentry_guard {
 public:
  X3D2_NVTX_DETAIL_INLINE reentry_guard() noexcept
      : reentry_guard{X3D2_NVTX_DETAIL_LIKELY(known_thread() != nullptr) ? *known_thread()
                                                                         : meet_thread()} {}

  X3D2_NVTX_DETAIL_INLINE explicit reentry_guard(thread_state& caller) noexcept
      : thread{caller}, nested{caller.busy}, errors_{caller.error_number} {
    thread.busy = true;
    signal_fence();
  }

  reentry_guard(reentry_guard const&) = delete;
  reentry_guard& operator=(reentry_guard const&) = delete;

  X3D2_NVTX_DETAIL_INLINE ~reentry_guard() {
    errors_.restore(thread.error_number);
    signal_fence();
    thread.busy = nested;
  }

  thread_state& thread;
  bool const nested;

 private:
  os::error_codes const errors_;
};

/// The lock between threads, for rare work only. Its holder is not cancelled.
///
/// The lock names its owner, so a signal handler does not wait for its own thread, nor a forked
/// child for a thread that it lacks. Either may therefore see guarded data half done: publish each
/// change with one store.
class spin_lock_guard {
 public:
  static constexpr std::uint32_t for_ever = ~std::uint32_t{};

  X3D2_NVTX_DETAIL_RARE explicit spin_lock_guard(reentry_guard const& call,
                                                 lock_word& lock = process().lock,
                                                 std::uint32_t patience_ms = for_ever) noexcept {
    acquire(call, lock, patience_ms);
  }
  spin_lock_guard(spin_lock_guard const&) = delete;
  spin_lock_guard& operator=(spin_lock_guard const&) = delete;
  X3D2_NVTX_DETAIL_RARE ~spin_lock_guard() {
    if (taken_ != nullptr) *taken_ = 0;
  }

  [[nodiscard]] bool gave_up() const noexcept { return gave_up_; }

 private:
  X3D2_NVTX_DETAIL_INLINE void acquire(reentry_guard const& call, lock_word& lock,
                                       std::uint32_t patience_ms) noexcept {
    constexpr std::uint64_t yields_before_sleep = 1000;
    std::uint64_t const process_id = os::process_id();
    std::uint64_t const me = process_id << 32U | call.thread.number;
    for (std::uint64_t attempt = 0;; ++attempt) {
      std::uint64_t owner = lock.load_relaxed();
      if (owner == me) return;
      if (owner >> 32U != process_id && lock.compare_exchange_strong(owner, me)) break;
      if (attempt < yields_before_sleep) {
        os::yield();
      } else if (attempt - yields_before_sleep < patience_ms) {
        os::sleep_millisecond();
      } else {
        gave_up_ = true;
        return;
      }
    }
    taken_ = &lock;
  }

  os::uncancelled const meanwhile_{};
  lock_word* taken_ = nullptr;
  bool gave_up_ = false;
};

/// One line on standard error, with no allocation and none of stdio's locks. Pieces may be users'
/// text: control codes become `?`, and a long piece is cut.
X3D2_NVTX_DETAIL_RARE void warn(std::initializer_list<std::string_view> pieces) noexcept {
  constexpr std::size_t longest_piece = 200;
  char line[1024] = "x3d2-nvtx: ";
  std::size_t size = std::string_view{line}.size();
  for (std::string_view const piece : pieces) {
    for (std::size_t at = 0; at < piece.size() && at < longest_piece && size + 1 < sizeof line;) {
      auto const byte = static_cast<unsigned char>(piece[at++]);
      line[size++] = byte < 0x20 || byte == 0x7f ? '?' : static_cast<char>(byte);
    }
  }
  line[size++] = '\n';
  os::write_to_stderr(line, size);
}

/// True once in a process for each kind.
X3D2_NVTX_DETAIL_RARE bool is_first(warning kind) noexcept {
  std::uint32_t const bit = 1U << static_cast<unsigned>(kind);
  auto& given = process().warnings_given;
  return (given.load_relaxed() & bit) == 0 && (given.fetch_or(bit) & bit) == 0;
}

X3D2_NVTX_DETAIL_RARE void warn_once(warning kind,
                                     std::initializer_list<std::string_view> pieces) noexcept {
  if (is_first(kind)) warn(pieces);
}

X3D2_NVTX_DETAIL_END_HIDDEN
