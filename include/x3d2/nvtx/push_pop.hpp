// SPDX-License-Identifier: BSD-3-Clause
// Ranges that begin in one function and end in another. Prefer `scoped_range` where it fits.
#pragma once

#include <x3d2/nvtx/detail/dispatch.hpp>

X3D2_NVTX_DETAIL_BEGIN_PUBLIC

template <class Tag = default_domain, class... Attributes>
X3D2_NVTX_DETAIL_INLINE void push(label name, Attributes... attributes) noexcept {
  if (X3D2_NVTX_DETAIL_UNLIKELY(detail::must_pair_pushes<Tag>())) {
    detail::dispatch<detail::begin_manual>(detail::tagged<Tag>{}, name, attributes...);
  }
}

template <class... Attributes>
X3D2_NVTX_DETAIL_INLINE void push(domain where, label name, Attributes... attributes) noexcept {
  if (X3D2_NVTX_DETAIL_UNLIKELY(detail::must_pair_pushes<default_domain>())) {
    detail::dispatch<detail::begin_manual>(where, name, attributes...);
  }
}

/// Closes the latest `push` of this thread and domain, never a scoped range. A surplus pop is
/// dropped, and reported once if a tool is attached.
template <class Tag = default_domain>
X3D2_NVTX_DETAIL_INLINE void pop() noexcept {
  if (X3D2_NVTX_DETAIL_UNLIKELY(detail::must_pair_pushes<Tag>())) {
    detail::end_manual(detail::entry_of(detail::tagged<Tag>{}));
  }
}

X3D2_NVTX_DETAIL_INLINE void pop(domain where) noexcept {
  if (X3D2_NVTX_DETAIL_UNLIKELY(detail::must_pair_pushes<default_domain>()))
    detail::end_manual(entry_of(where));
}

/// Closes the latest `push` of that name in this thread and domain, and first any pushes of the
/// domain that were left open inside it. Each kind of mistake is reported once under a tool.
template <class Tag = default_domain>
X3D2_NVTX_DETAIL_INLINE void pop_named(label name) noexcept {
  if (X3D2_NVTX_DETAIL_UNLIKELY(detail::must_pair_pushes<Tag>())) {
    detail::end_named(detail::entry_of(detail::tagged<Tag>{}), name.text_);
  }
}

X3D2_NVTX_DETAIL_INLINE void pop_named(domain where, label name) noexcept {
  if (X3D2_NVTX_DETAIL_UNLIKELY(detail::must_pair_pushes<default_domain>())) {
    detail::end_named(entry_of(where), name.text_);
  }
}

X3D2_NVTX_DETAIL_END_PUBLIC
