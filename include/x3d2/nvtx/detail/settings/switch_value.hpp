// SPDX-License-Identifier: BSD-3-Clause
// X3D2_NVTX: `0`, `false`, `no` and `off` switch off, in any letter case.
#pragma once

#include <x3d2/nvtx/detail/settings/pattern.hpp>

#include <cstddef>
#include <string_view>

X3D2_NVTX_DETAIL_BEGIN_HIDDEN

X3D2_NVTX_DETAIL_RARE bool spells(std::string_view text, char const* lower_case) noexcept {
  for (char const letter : text) {
    int const lowered = letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter;
    if (*lower_case == '\0' || lowered != *lower_case++) return false;
  }
  return *lower_case == '\0';
}

inline bool means_off(std::string_view value) noexcept {
  value = trim(value);
  return spells(value, "0") || spells(value, "false") || spells(value, "no") ||
         spells(value, "off");
}

X3D2_NVTX_DETAIL_END_HIDDEN
