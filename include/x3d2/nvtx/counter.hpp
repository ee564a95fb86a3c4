// A value over time: an NVTX counter where both the headers and the tool have them, else a mark
// with the value as its payload. Values are sent as `double`, so that a name is always one track.
#pragma once

#include <x3d2/nvtx/detail/dispatch.hpp>

#include <type_traits>

X3D2_NVTX_DETAIL_BEGIN_HIDDEN

template <class Where, class Number>
X3D2_NVTX_DETAIL_COLD void dispatch_counter(Where where, label name, Number value) noexcept {
  static_assert(std::is_arithmetic_v<Number>, "a counter's value is a number");
  send_counter(record_of(where), name, static_cast<double>(value));
}

X3D2_NVTX_DETAIL_END_HIDDEN
X3D2_NVTX_DETAIL_BEGIN_PUBLIC

template <class Tag = default_domain, class Number>
X3D2_NVTX_DETAIL_INLINE void counter(label name, Number value) noexcept {
  if (X3D2_NVTX_DETAIL_UNLIKELY(detail::may_annotate<Tag>())) {
    detail::dispatch_counter(detail::tagged<Tag>{}, name, value);
  }
}

template <class Number>
X3D2_NVTX_DETAIL_INLINE void counter(domain where, label name, Number value) noexcept {
  if (X3D2_NVTX_DETAIL_UNLIKELY(detail::may_annotate<default_domain>())) {
    detail::dispatch_counter(where, name, value);
  }
}

X3D2_NVTX_DETAIL_END_PUBLIC
