// SPDX-License-Identifier: BSD-3-Clause
// A thread's open push/pop ranges, of all domains, in the order in which they began. NVTX's pop
// names no range; this is what makes each one close the range that was meant.
#pragma once

#include <x3d2/nvtx/detail/runtime/call_sites.hpp>

#include <cstddef>
#include <cstdint>
#include <cstring>

X3D2_NVTX_DETAIL_BEGIN_HIDDEN

/// Whether it was sent and does not close the capture window, in one comparison.
X3D2_NVTX_DETAIL_INLINE bool only_needs_pop(frame const& open) noexcept {
  constexpr bool wanted[] = {true, false};
  return std::memcmp(reinterpret_cast<char const*>(&open) + offsetof(frame, sent), wanted,
                     sizeof wanted) == 0;
}

/// The latest scoped ranges that ended on another thread than their own. Only their own can close
/// them, which it does when they are in the way.
class stray_ends {
 public:
  void note(token id) noexcept { ids_[count_.fetch_add(1) % most] = id; }

  [[nodiscard]] bool has(token id) const noexcept {
    bool found = false;
    for (atomic<token> const& noted : ids_) found |= noted == id;
    return found && id != token::none;
  }

 private:
  static constexpr std::uint32_t most = 64;

  atomic<token> ids_[most];
  atomic<std::uint32_t> count_;
};

inline stray_ends ended_elsewhere;

/// How a range ends. No macro's range can still be running inside a scope that is left.
enum class ending : bool { by_call, with_scope };

class range_stack {
 public:
  explicit range_stack(reentry_guard const& call) noexcept : call_{call}, thread_{call.thread} {}

  /// Makes room for one more frame, or says that there is none.
  [[nodiscard]] bool reserve() noexcept { return thread_.depth < thread_.capacity || grow(); }

  frame& add(frame const& begun) noexcept { return frames()[thread_.depth++] = begun; }

  /// Null if it must `reserve` first, or the stack has ended frames.
  X3D2_NVTX_DETAIL_INLINE frame* add_directly(frame const& begun) noexcept {
    std::uint64_t const depth = counts();
    if (X3D2_NVTX_DETAIL_UNLIKELY(depth >= thread_.capacity)) return nullptr;
    set_counts(depth + 1);
    return &(frames()[depth] = begun);
  }

  /// Ends the innermost frame, if `chosen` accepts it and one pop is all that this takes. This
  /// module must have a tool.
  template <class Chosen>
  X3D2_NVTX_DETAIL_INLINE bool end_innermost(Chosen chosen) noexcept {
    std::uint64_t const top = counts() - 1;  // out of range if empty, deep or with ended frames
    if (X3D2_NVTX_DETAIL_UNLIKELY(top >= thread_state::inline_capacity)) return false;
    frame const& innermost = frames()[top];
    if (X3D2_NVTX_DETAIL_UNLIKELY(!chosen(innermost) || !only_needs_pop(innermost))) return false;
    set_counts(top);
    send_pop_here(known_handle_of(innermost.domain));
    return true;
  }

  /// The latest open frame that `chosen` accepts, or null. Valid until the stack changes.
  template <class Chosen>
  [[nodiscard]] frame const* latest(Chosen chosen) const noexcept {
    for (std::uint32_t index = thread_.depth; index-- > 0;) {
      if (!frames()[index].ended && chosen(frames()[index])) return &frames()[index];
    }
    return nullptr;
  }

  void end(frame const& open, ending how = ending::by_call) noexcept {
    auto const index = static_cast<std::uint32_t>(&open - frames());
    if (X3D2_NVTX_DETAIL_UNLIKELY(index + 1 != thread_.depth || thread_.ended_frames != 0)) {
      return end_out_of_order(index, how);
    }
    close_top();
  }

 private:
  [[nodiscard]] frame* frames() const noexcept { return thread_.frames; }

  // The short paths read and write two neighbouring counts as one word. A load that is wider than
  // the store before it would stall.
  [[nodiscard]] X3D2_NVTX_DETAIL_INLINE std::uint64_t counts() const noexcept {
    return std::uint64_t{thread_.ended_frames} << 32U | thread_.depth;
  }
  X3D2_NVTX_DETAIL_INLINE void set_counts(std::uint64_t both) noexcept {
#if defined(__BYTE_ORDER__) && __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
    both = both << 32U | both >> 32U;
#endif
    std::memcpy(reinterpret_cast<char*>(&thread_) + offsetof(thread_state, depth), &both,
                sizeof both);
  }

  X3D2_NVTX_DETAIL_RARE void move_to(frame* memory, std::uint32_t capacity) noexcept {
    std::memcpy(memory, frames(), thread_.depth * sizeof(frame));
    if (frames() != inline_frames_of(thread_)) os::release(frames());
    thread_.frames = memory;
    thread_.capacity = capacity;
  }

  X3D2_NVTX_DETAIL_RARE bool grow() noexcept {
    constexpr std::uint32_t deepest = 65536;
    std::uint32_t const larger = 2 * thread_.capacity;
    void* const memory = larger <= deepest ? os::allocate_zeroed(larger * sizeof(frame)) : nullptr;
    if (memory == nullptr) {
      warn_once(warning::too_deep, {"a thread has 65,536 open ranges, or no memory for more, so "
                                    "deeper ones are dropped; is a pop missing?"});
      return false;
    }
    move_to(static_cast<frame*>(memory), larger);
    return true;
  }

  void close_top() noexcept {
    frame const& closed = frames()[--thread_.depth];
    if (closed.sent) send_pop(known_handle_of(closed.domain));
    if (closed.closes_capture) close_capture(call_);
    // Now, since no destructor would free it when the thread ends.
    if (X3D2_NVTX_DETAIL_UNLIKELY(thread_.capacity != thread_state::inline_capacity) &&
        thread_.depth <= thread_state::inline_capacity) {
      move_to(inline_frames_of(thread_), thread_state::inline_capacity);
    }
  }

  X3D2_NVTX_DETAIL_RARE void close(std::uint32_t index) noexcept {
    frame const closing = frames()[index];
    std::memmove(&frames()[index], &frames()[index + 1],
                 (thread_.depth - index - 1) * sizeof(frame));
    frames()[thread_.depth - 1] = closing;
    close_top();
  }

  /// Whether `inner`, which is still open, may be closed so that `outer` can end.
  X3D2_NVTX_DETAIL_RARE static bool gives_way(frame const& inner, frame const& outer,
                                              ending how) noexcept {
    bool const is_suspended = how == ending::with_scope && is_from_macro(inner);
    if (is_first(warning::outlived)) {
      warn({range_description{outer}.text,
            is_suspended ? " has ended, which closes " : " has ended, but is shown as open until ",
            range_description{inner}.text,
            is_suspended ? " inside it too; async_range can overlap, or span a co_await"
                         : " inside it ends; async_range can overlap",
            " (further ones are not reported)"});
    }
    return is_suspended;
  }

  /// Marks the frame, then closes its domain's ended frames, from the inside out.
  X3D2_NVTX_DETAIL_RARE void end_out_of_order(std::uint32_t chosen, ending how) noexcept {
    if (!frames()[chosen].sent) return close(chosen);
    domain_entry const* const in = frames()[chosen].domain;
    frames()[chosen].ended = true;
    ++thread_.ended_frames;
    for (std::uint32_t index = thread_.depth; index-- > 0 && thread_.ended_frames > 0;) {
      frame const& candidate = frames()[index];
      if (!candidate.sent || candidate.domain != in) continue;
      if (candidate.ended) {
        --thread_.ended_frames;
      } else if (!ended_elsewhere.has(candidate.id) &&
                 (index < chosen || !gives_way(candidate, frames()[chosen], how))) {
        return;
      }
      close(index);
    }
  }

  reentry_guard const& call_;
  thread_state& thread_;
};

X3D2_NVTX_DETAIL_END_HIDDEN
