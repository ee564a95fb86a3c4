// SPDX-License-Identifier: BSD-3-Clause
// The run-time switch, and why ranges are or are not arriving.
#pragma once

#include <x3d2/nvtx/detail/backend.hpp>
#include <x3d2/nvtx/detail/traits.hpp>

X3D2_NVTX_DETAIL_BEGIN_PUBLIC

enum class state { compiled_out, disabled, no_tool, active };

/// Compiled in and not switched off. Says nothing of a tool, and does not start NVTX.
[[nodiscard]] X3D2_NVTX_DETAIL_INLINE bool enabled() noexcept { return detail::switch_is_on(); }

/// Overrides the variable X3D2_NVTX for the whole process. Open ranges still close.
X3D2_NVTX_DETAIL_INLINE void set_enabled(bool on) noexcept { detail::set_switch(on); }

/// For the calling executable or shared library. Starts NVTX there, unless switched off.
[[nodiscard]] X3D2_NVTX_DETAIL_INLINE state status() noexcept {
  if constexpr (X3D2_NVTX_DETAIL_ON == 0) return state::compiled_out;
  if (!enabled()) return state::disabled;
  return detail::is_sending() ? state::active : state::no_tool;
}

[[nodiscard]] X3D2_NVTX_DETAIL_INLINE constexpr char const* to_string(state value) noexcept {
  constexpr char const* words[] = {"compiled out", "disabled", "no tool", "active"};
  auto const index = static_cast<unsigned>(value);
  return index < 4 ? words[index] : "unknown";
}

X3D2_NVTX_DETAIL_END_PUBLIC
