// SPDX-License-Identifier: BSD-3-Clause
// Formatted names, through fmt. They are sent as plain text, so they cannot start an Nsight Systems
// capture by themselves; X3D2_NVTX_CAPTURE can use them.
#pragma once

#include <x3d2/nvtx/macros.hpp>

#include <fmt/format.h>

#include <string_view>
#include <type_traits>

/// The format is a literal, checked at compile time.
#define X3D2_NVTX_RANGE_FMT(...) X3D2_NVTX_RANGE_FMT_IN(::x3d2::nvtx::default_domain, __VA_ARGS__)
#define X3D2_NVTX_RANGE_FMT_IN(Tag, ...)                             \
  X3D2_NVTX_DETAIL_RANGE(Tag, true,                                  \
                         ::x3d2::nvtx::detail::begin_formatted<Tag>( \
                             FMT_STRING(X3D2_NVTX_DETAIL_FIRST(__VA_ARGS__, 0)), __VA_ARGS__))

X3D2_NVTX_DETAIL_BEGIN_HIDDEN

template <class Tag, class... Values>
X3D2_NVTX_DETAIL_OUTLINE token format_and_begin(char const* format, label_site site,
                                                Values... values) noexcept {
  fmt::memory_buffer buffer;
  std::string_view text = format;  // stands in if a formatter throws
#if defined(__cpp_exceptions)
  try {
#endif
    fmt::vformat_to(fmt::appender{buffer}, text, fmt::make_format_args(values...));
    text = {buffer.data(), buffer.size()};
#if defined(__cpp_exceptions)
  } catch (...) {
  }
#endif
  return dispatch<begin_scoped>(tagged<Tag>{}, label{{text.data(), text.size()}, site});
}

// Scalars go by value: a loop counter passed by reference would have to live in memory when idle,
// and would disturb the code around it even when compiled out.
template <class Value>
using passed = std::conditional_t<std::is_scalar_v<Value>, Value, Value const&>;

template <class Tag, class... Values, std::enable_if_t<(std::is_scalar_v<Values> && ...), int> = 0>
X3D2_NVTX_DETAIL_INLINE token begin_formatted(fmt::format_string<Values...> /*checked*/,
                                              label format, Values... values) noexcept {
  return format_and_begin<Tag>(
      format.text_.data, {format.site_.file, format.site_.line, label_site::from_macro}, values...);
}

template <class Tag, class... Values,
          std::enable_if_t<!(std::is_scalar_v<std::decay_t<Values const>> && ...), int> = 0>
X3D2_NVTX_DETAIL_INLINE token begin_formatted(fmt::format_string<Values...> /*checked*/,
                                              label format, Values const&... values) noexcept {
  return format_and_begin<Tag, passed<Values>...>(
      format.text_.data, {format.site_.file, format.site_.line, label_site::from_macro}, values...);
}

X3D2_NVTX_DETAIL_END_HIDDEN
