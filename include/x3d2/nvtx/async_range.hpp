// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <x3d2/nvtx/detail/dispatch.hpp>

X3D2_NVTX_DETAIL_BEGIN_PUBLIC

/// A start/end range: it nests in nothing, may be moved, and may end on another thread.
template <class Tag>
class async_range_in {
 public:
  /// Holds no range.
  X3D2_NVTX_DETAIL_INLINE async_range_in() noexcept = default;

  template <class... Attributes>
  [[nodiscard]] X3D2_NVTX_DETAIL_INLINE explicit async_range_in(label name,
                                                                Attributes... attributes) noexcept {
    begin(detail::tagged<Tag>{}, name, attributes...);
  }

  template <class... Attributes>
  [[nodiscard]] X3D2_NVTX_DETAIL_INLINE async_range_in(domain where, label name,
                                                       Attributes... attributes) noexcept {
    static_assert(detail::is_same<Tag, default_domain>, "give a domain tag or a domain, not both");
    begin(where, name, attributes...);
  }

  X3D2_NVTX_DETAIL_INLINE async_range_in(async_range_in&& other) noexcept : handle_{other.handle_} {
    other.handle_ = {};
  }

  /// Ends the range that this one held.
  X3D2_NVTX_DETAIL_INLINE async_range_in& operator=(async_range_in&& other) noexcept {
    if (this != &other) {
      end();
      handle_ = other.handle_;
      other.handle_ = {};
    }
    return *this;
  }

  X3D2_NVTX_DETAIL_INLINE ~async_range_in() { end(); }

  /// Ends the range now; later calls do nothing.
  X3D2_NVTX_DETAIL_INLINE void end() noexcept {
    if constexpr (detail::compiled_in<Tag>::value) {
      if (X3D2_NVTX_DETAIL_UNLIKELY(handle_.sent || handle_.closes_capture)) {
        detail::end_async(handle_);
        handle_ = {};
      }
    }
  }

 private:
  template <class Where, class... Attributes>
  X3D2_NVTX_DETAIL_INLINE void begin(Where where, label name,
                                     Attributes const&... attributes) noexcept {
    if (detail::is_sending<Tag>()) {
      handle_ = detail::dispatch<detail::begin_async>(where, name, attributes...);
    }
  }

  detail::async_handle handle_{};
};

using async_range = async_range_in<default_domain>;

X3D2_NVTX_DETAIL_END_PUBLIC
