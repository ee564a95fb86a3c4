// SPDX-License-Identifier: BSD-3-Clause
// The gate, and the entry points of the runtime, over which the public API is written. They are
// inline, or defined by <x3d2/nvtx/implementation.hpp>, or compiled out.
#pragma once

#include <x3d2/nvtx/detail/plain_data.hpp>

#if X3D2_NVTX_DETAIL_ON
#define X3D2_NVTX_DETAIL_OR_ELSE(result) ;
#else
#define X3D2_NVTX_DETAIL_OR_ELSE(result) \
  { return result; }
#endif

X3D2_NVTX_DETAIL_BEGIN_HIDDEN

// clang-format off
X3D2_NVTX_DETAIL_DECLARE bool decide_gate() noexcept X3D2_NVTX_DETAIL_OR_ELSE(false)
X3D2_NVTX_DETAIL_DECLARE bool switch_is_on() noexcept X3D2_NVTX_DETAIL_OR_ELSE(false)
X3D2_NVTX_DETAIL_DECLARE void set_switch(bool) noexcept X3D2_NVTX_DETAIL_OR_ELSE()
X3D2_NVTX_DETAIL_DECLARE domain_entry* find_domain(label_text) noexcept
    X3D2_NVTX_DETAIL_OR_ELSE(nullptr)

// An event is six words, which go in registers: a name's text and size, its file, its line and
// flags, its domain, and its attributes or null.
#define X3D2_NVTX_DETAIL_EVENT \
  char const*, std::size_t, char const*, std::uint64_t, domain_entry*, event_attributes const*
X3D2_NVTX_DETAIL_DECLARE token begin_scoped(X3D2_NVTX_DETAIL_EVENT) noexcept
    X3D2_NVTX_DETAIL_OR_ELSE({})
X3D2_NVTX_DETAIL_DECLARE token begin_qualified(X3D2_NVTX_DETAIL_EVENT) noexcept
    X3D2_NVTX_DETAIL_OR_ELSE({})
X3D2_NVTX_DETAIL_DECLARE void begin_manual(X3D2_NVTX_DETAIL_EVENT) noexcept X3D2_NVTX_DETAIL_OR_ELSE()
X3D2_NVTX_DETAIL_DECLARE async_handle begin_async(X3D2_NVTX_DETAIL_EVENT) noexcept
    X3D2_NVTX_DETAIL_OR_ELSE({})
X3D2_NVTX_DETAIL_DECLARE void send_mark(X3D2_NVTX_DETAIL_EVENT) noexcept X3D2_NVTX_DETAIL_OR_ELSE()
X3D2_NVTX_DETAIL_DECLARE void send_counter(X3D2_NVTX_DETAIL_EVENT) noexcept X3D2_NVTX_DETAIL_OR_ELSE()
#undef X3D2_NVTX_DETAIL_EVENT

/// For a macro that keeps its site in a slot. None, unless the site is there and has this text.
X3D2_NVTX_DETAIL_DECLARE token begin_at(call_site const*, char const*) noexcept
    X3D2_NVTX_DETAIL_OR_ELSE({})
X3D2_NVTX_DETAIL_DECLARE void fill_slot(call_site const*&, char const*, char const*, std::uint64_t,
                                      domain_entry*) noexcept X3D2_NVTX_DETAIL_OR_ELSE()

X3D2_NVTX_DETAIL_DECLARE void leave_scope(token) noexcept X3D2_NVTX_DETAIL_OR_ELSE()
X3D2_NVTX_DETAIL_DECLARE void end_scoped(token) noexcept X3D2_NVTX_DETAIL_OR_ELSE()
X3D2_NVTX_DETAIL_DECLARE void end_manual(domain_entry*) noexcept X3D2_NVTX_DETAIL_OR_ELSE()
X3D2_NVTX_DETAIL_DECLARE void end_named(domain_entry*, label_text) noexcept X3D2_NVTX_DETAIL_OR_ELSE()
X3D2_NVTX_DETAIL_DECLARE void end_started(std::uint64_t, domain_entry const*) noexcept
    X3D2_NVTX_DETAIL_OR_ELSE()
X3D2_NVTX_DETAIL_DECLARE void end_last_captured() noexcept X3D2_NVTX_DETAIL_OR_ELSE()

X3D2_NVTX_DETAIL_DECLARE void name_category(domain_entry*, std::uint32_t, char const*) noexcept
    X3D2_NVTX_DETAIL_OR_ELSE()
X3D2_NVTX_DETAIL_DECLARE void name_this_thread(label_text) noexcept X3D2_NVTX_DETAIL_OR_ELSE()
X3D2_NVTX_DETAIL_DECLARE void name_resource(label_text, void*, void (*)(void*, char const*)) noexcept
    X3D2_NVTX_DETAIL_OR_ELSE()
    // clang-format on

    // The public headers compare enumerators as integers. For each comparison of two enumerators,
    // Clang
    // weighs so many built-in operators that they would add a tenth to its time.

    X3D2_NVTX_DETAIL_INLINE unsigned current_gate() noexcept {
#if X3D2_NVTX_DETAIL_ON
  return load_shared<false>(reinterpret_cast<unsigned char const&>(this_module));
#else
  return static_cast<unsigned>(gate::asleep);
#endif
}

/// Whether the switch is on and a tool listens. The first call starts NVTX; after it, the answer
/// no takes one load, one comparison and one branch.
X3D2_NVTX_DETAIL_INLINE bool is_sending() noexcept {
  constexpr auto undecided = static_cast<unsigned>(gate::undecided);
  unsigned const current = current_gate();
  return X3D2_NVTX_DETAIL_UNLIKELY(current >= undecided) &&
         (X3D2_NVTX_DETAIL_LIKELY(current != undecided) || decide_gate());
}

/// Whether `push` and `pop` must keep count, as they do while a switched-off tool may come back.
X3D2_NVTX_DETAIL_INLINE bool must_pair_pushes() noexcept {
  return current_gate() != static_cast<unsigned>(gate::asleep);
}

/// Field by field, since a handle that is copied whole stalls on the stores that built it.
X3D2_NVTX_DETAIL_INLINE void end_async(async_handle const& range) noexcept {
  if (range.sent) end_started(range.id, range.domain);
  if (X3D2_NVTX_DETAIL_UNLIKELY(range.closes_capture)) end_last_captured();
}

X3D2_NVTX_DETAIL_END_HIDDEN

#if X3D2_NVTX_DETAIL_ON && !defined(X3D2_NVTX_COMPILED)
#include <x3d2/nvtx/detail/runtime/ranges.hpp>
#endif
