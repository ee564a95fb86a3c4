// The few functions that the public API is written over: NVTX, or nothing.
#pragma once

#include <x3d2/nvtx/detail/config.hpp>

#if X3D2_NVTX_DETAIL_ON
#include <x3d2/nvtx/detail/annotate.hpp>
#else
#include <x3d2/nvtx/detail/handles.hpp>
#include <x3d2/nvtx/detail/style.hpp>
#include <x3d2/nvtx/label.hpp>

#include <string_view>

X3D2_NVTX_DETAIL_BEGIN_HIDDEN

constexpr bool may_be_active() noexcept { return false; }
constexpr bool must_count_pushes() noexcept { return false; }
constexpr bool confirm_active() noexcept { return false; }
constexpr bool switched_on() noexcept { return false; }
constexpr void set_switch(bool) noexcept {}

constexpr record* find_domain(std::string_view) noexcept { return nullptr; }
template <class Tag>
constexpr record* find_tag_domain() noexcept {
  return nullptr;
}

constexpr token begin_scoped(record*, label const&, style const&) noexcept { return token::none; }
constexpr void end_scoped(token) noexcept {}
constexpr void begin_manual(record*, label const&, style const&) noexcept {}
constexpr void end_manual(record*) noexcept {}
constexpr async_handle begin_async(record*, label const&, style const&) noexcept { return {}; }
constexpr void end_async(async_handle) noexcept {}
constexpr void send_mark(record*, label const&, style const&) noexcept {}
constexpr void send_counter(record*, label const&, style const&) noexcept {}

X3D2_NVTX_DETAIL_END_HIDDEN
#endif
