// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <x3d2/nvtx/detail/dispatch.hpp>

X3D2_NVTX_DETAIL_BEGIN_HIDDEN

// What the constructors and the macros call, once they know that a tool listens.

template <class Tag, unsigned Flags = 0, class... Attributes>
X3D2_NVTX_DETAIL_INLINE token begin_range(label name, Attributes const&... attributes) noexcept {
  name.site_.flags |= Flags;
  return dispatch<begin_scoped>(tagged<Tag>{}, name, attributes...);
}

template <class Tag, unsigned Flags = 0, class... Attributes>
X3D2_NVTX_DETAIL_INLINE token begin_range(domain where, label name,
                                          Attributes const&... attributes) noexcept {
  static_assert(is_same<Tag, default_domain>, "give a domain tag or a domain, not both");
  name.site_.flags |= Flags;
  return dispatch<begin_scoped>(where, name, attributes...);
}

X3D2_NVTX_DETAIL_END_HIDDEN
X3D2_NVTX_DETAIL_BEGIN_PUBLIC

/// A range that ends with its scope. It belongs to its thread and cannot be moved: across threads
/// or a coroutine's suspension, use `async_range`.
template <class Tag>
class scoped_range_in {
 public:
  template <class... Attributes>
  [[nodiscard]] X3D2_NVTX_DETAIL_INLINE explicit scoped_range_in(label name,
                                                                 Attributes... attributes) noexcept
      : token_{detail::is_sending<Tag>() ? detail::begin_range<Tag>(name, attributes...)
                                         : detail::token::none} {}

  template <class... Attributes>
  [[nodiscard]] X3D2_NVTX_DETAIL_INLINE scoped_range_in(domain where, label name,
                                                        Attributes... attributes) noexcept
      : token_{detail::is_sending<Tag>() ? detail::begin_range<Tag>(where, name, attributes...)
                                         : detail::token::none} {}

  /// For the macros: takes over a range that has begun, or none.
  X3D2_NVTX_DETAIL_INLINE explicit scoped_range_in(detail::token begun) noexcept : token_{begun} {}

  scoped_range_in(scoped_range_in const&) = delete;
  scoped_range_in& operator=(scoped_range_in const&) = delete;

  X3D2_NVTX_DETAIL_INLINE ~scoped_range_in() {
    if constexpr (detail::compiled_in<Tag>::value) {
      if (X3D2_NVTX_DETAIL_UNLIKELY(static_cast<bool>(token_))) detail::leave_scope(token_);
    }
  }

  /// Ends the range now; later calls do nothing. NVTX can close only the innermost range of a
  /// domain, so while an inner one is open, the end waits for it.
  X3D2_NVTX_DETAIL_INLINE void end() noexcept {
    if constexpr (detail::compiled_in<Tag>::value) {
      if (X3D2_NVTX_DETAIL_UNLIKELY(static_cast<bool>(token_))) {
        detail::end_scoped(token_);
        token_ = detail::token::none;
      }
    }
  }

 private:
  detail::token token_;
};

using scoped_range = scoped_range_in<default_domain>;

X3D2_NVTX_DETAIL_END_PUBLIC
