// SPDX-License-Identifier: BSD-3-Clause
// The part of std::atomic that the runtime uses, with the same layout. With the standard one, every
// annotated file would compile a hundred more functions.
#pragma once

#include <x3d2/nvtx/detail/config.hpp>

#if !defined(__GNUC__)
#include <atomic>
#endif

X3D2_NVTX_DETAIL_BEGIN_PUBLIC
namespace detail {

#if defined(__GNUC__)

/// All is sequentially consistent, except where a name says otherwise.
template <class Word>
class atomic {
 public:
  atomic() = default;  // trivial, so that static ones need no code to start as zero
  X3D2_NVTX_DETAIL_INLINE constexpr atomic(Word initial) noexcept : word_{initial} {}
  atomic(atomic const&) = delete;
  atomic& operator=(atomic const&) = delete;

  X3D2_NVTX_DETAIL_INLINE Word load() const noexcept { return read<__ATOMIC_SEQ_CST>(); }
  X3D2_NVTX_DETAIL_INLINE Word load_acquire() const noexcept { return read<__ATOMIC_ACQUIRE>(); }
  X3D2_NVTX_DETAIL_INLINE Word load_relaxed() const noexcept { return read<__ATOMIC_RELAXED>(); }
  X3D2_NVTX_DETAIL_INLINE operator Word() const noexcept { return read<__ATOMIC_SEQ_CST>(); }

  X3D2_NVTX_DETAIL_INLINE atomic& operator=(Word value) noexcept {
    __atomic_store(&word_, &value, __ATOMIC_SEQ_CST);
    return *this;
  }

  X3D2_NVTX_DETAIL_INLINE bool compare_exchange_strong(Word& expected, Word value) noexcept {
    return __atomic_compare_exchange(&word_, &expected, &value, false, __ATOMIC_SEQ_CST,
                                     __ATOMIC_SEQ_CST);
  }

  X3D2_NVTX_DETAIL_INLINE Word exchange(Word value) noexcept {
    return __atomic_exchange_n(&word_, value, __ATOMIC_SEQ_CST);
  }
  X3D2_NVTX_DETAIL_INLINE Word fetch_add(Word value) noexcept {
    return __atomic_fetch_add(&word_, value, __ATOMIC_SEQ_CST);
  }
  X3D2_NVTX_DETAIL_INLINE Word fetch_or(Word value) noexcept {
    return __atomic_fetch_or(&word_, value, __ATOMIC_SEQ_CST);
  }

 private:
  // NOLINTNEXTLINE(bugprone-sizeof-expression)
  static_assert(__atomic_always_lock_free(sizeof(Word), nullptr));

  template <int Order>
  X3D2_NVTX_DETAIL_INLINE Word read() const noexcept {
    Word value;
    __atomic_load(&word_, &value, Order);
    return value;
  }

  alignas(sizeof(Word)) Word word_;  // NOLINT(bugprone-sizeof-expression)
};

X3D2_NVTX_DETAIL_INLINE void signal_fence() noexcept { __atomic_signal_fence(__ATOMIC_SEQ_CST); }

#else

template <class Word>
struct atomic : std::atomic<Word> {
  atomic() = default;
  constexpr atomic(Word initial) noexcept : std::atomic<Word>{initial} {}
  using std::atomic<Word>::operator=;

  Word load_acquire() const noexcept { return this->load(std::memory_order_acquire); }
  Word load_relaxed() const noexcept { return this->load(std::memory_order_relaxed); }
};

inline void signal_fence() noexcept { std::atomic_signal_fence(std::memory_order_seq_cst); }

#endif

}  // namespace detail
X3D2_NVTX_DETAIL_END_PUBLIC
