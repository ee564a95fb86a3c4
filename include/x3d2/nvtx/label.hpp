// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <x3d2/nvtx/detail/plain_data.hpp>
#include <x3d2/nvtx/detail/traits.hpp>

X3D2_NVTX_DETAIL_BEGIN_PUBLIC

/// A name, and the file and line that gave it. It does not own the text, which need only outlive
/// the call. Take one as a parameter in a wrapper of your own, to pass your caller's line on.
struct label {
  X3D2_NVTX_DETAIL_INLINE constexpr label(char const* text, char const* file = __builtin_FILE(),
                                          unsigned line = __builtin_LINE()) noexcept
      : text_{text, detail::label_text::unmeasured},
        site_{file, line, detail::label_site::registered} {}

  template <class Text, detail::require<!detail::converts<Text, char const*>> = 0,
            detail::require<detail::converts<Text, detail::view_for<Text>>> = 0>
  X3D2_NVTX_DETAIL_INLINE constexpr label(Text const& text, char const* file = __builtin_FILE(),
                                          unsigned line = __builtin_LINE()) noexcept
      : text_{}, site_{file, line, detail::label_site::registered} {
    detail::view_for<Text> const view = text;
    text_ = {view.data(), view.size()};
  }

  X3D2_NVTX_DETAIL_INLINE constexpr label(detail::label_text text, detail::label_site site) noexcept
      : text_{text}, site_{site} {}

  /// The same name as plain text. For names that seldom repeat, and would fill the name table.
  [[nodiscard]] X3D2_NVTX_DETAIL_INLINE constexpr label unregistered() const noexcept {
    return {text_, {site_.file, site_.line, 0}};
  }

  X3D2_NVTX_DETAIL_NEEDS_VIEW
  [[nodiscard]] X3D2_NVTX_DETAIL_INLINE constexpr X3D2_NVTX_DETAIL_VIEW text() const noexcept {
    if (text_.size != detail::label_text::unmeasured) return {text_.data, text_.size};
    return text_.data != nullptr ? text_.data : "(null)";
  }

  /// Null if there is none.
  [[nodiscard]] X3D2_NVTX_DETAIL_INLINE constexpr char const* file() const noexcept {
    return detail::file_of(site_);
  }
  [[nodiscard]] X3D2_NVTX_DETAIL_INLINE constexpr unsigned line() const noexcept {
    return site_.line;
  }

  // The library's own; not part of the interface.
  detail::label_text text_;
  detail::label_site site_;
};

X3D2_NVTX_DETAIL_END_PUBLIC
