// SPDX-License-Identifier: BSD-3-Clause
// X3D2_NVTX_CAPTURE: `name[@domain][:first[-[last]]]`, counted from 1, inclusive.
#pragma once

#include <x3d2/nvtx/detail/settings/pattern.hpp>

#include <cstddef>
#include <cstdint>
#include <string_view>

X3D2_NVTX_DETAIL_BEGIN_HIDDEN

struct capture_spec {
  static constexpr std::uint64_t until_exit = ~std::uint64_t{};

  selector target{};
  std::uint64_t first = 1;
  std::uint64_t last = until_exit;
  char const* fault = nullptr;

  /// False for a blank value and for a malformed one.
  [[nodiscard]] constexpr bool is_set() const noexcept {
    return fault == nullptr && !target.name.empty();
  }
};

inline bool is_digit(char letter) noexcept { return letter >= '0' && letter <= '9'; }

/// Returns the fault, or null.
X3D2_NVTX_DETAIL_RARE char const* parse_entry_number(std::string_view digits,
                                                     std::uint64_t& number) noexcept {
  number = 0;
  for (char const digit : digits) {
    if (!is_digit(digit)) return "needs FIRST, FIRST- or FIRST-LAST after its last colon";
    if (number >= capture_spec::until_exit / 10) return "has a number that is too large";
    number = number * 10 + static_cast<unsigned>(digit - '0');
  }
  return number == 0 ? "has an entry number 0, but entries are counted from 1" : nullptr;
}

inline char const* parse_entry_numbers(std::string_view text, capture_spec& spec) noexcept {
  bool has_dash = false;
  if (char const* fault = parse_entry_number(take_until(text, '-', has_dash), spec.first)) {
    return fault;
  }
  if (!has_dash) spec.last = spec.first;
  if (trim(text).empty()) return nullptr;
  if (char const* fault = parse_entry_number(trim(text), spec.last)) return fault;
  return spec.last < spec.first ? "ends before it begins" : nullptr;
}

X3D2_NVTX_DETAIL_RARE capture_spec parse_capture(std::string_view value) noexcept {
  capture_spec spec;
  std::string_view entry = take_entry(value);
  if (entry.empty()) return spec;

  std::size_t const colon = entry.rfind(':');
  if (colon != std::string_view::npos && !is_escaped(entry, colon)) {
    std::string_view const numbers = trim({entry.data() + colon + 1, entry.size() - colon - 1});
    if (!numbers.empty() && is_digit(numbers.front())) {
      spec.fault = parse_entry_numbers(numbers, spec);
      entry = {entry.data(), colon};
    }
  }
  spec.target = parse_selector(entry);
  if (spec.target.fault != nullptr) spec.fault = spec.target.fault;
  if (!take_entry(value).empty()) {
    spec.fault = "names more than one window (write \\, for a comma inside a name)";
  }
  return spec;
}

X3D2_NVTX_DETAIL_END_HIDDEN
