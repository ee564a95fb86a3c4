// SPDX-License-Identifier: BSD-3-Clause
// Domains keep one library's ranges apart from another's. Name one with a tag type,
//   struct io { static constexpr char const* name = "io"; };
// or at run time with `nvtx::domain`. A tag with `static constexpr bool enabled = false` compiles
// its domain out.
#pragma once

#include <x3d2/nvtx/detail/backend.hpp>
#include <x3d2/nvtx/label.hpp>

X3D2_NVTX_DETAIL_BEGIN_PUBLIC

/// The tag of NVTX's default domain.
struct default_domain {
  static constexpr char const* name = "";
};

/// A domain whose name is known only at run time. Equal names give the same domain, as a tag of
/// that name does. Making one copies the name and starts nothing, so a global is safe.
class domain {
 public:
  /// The default domain, as an empty name gives too.
  X3D2_NVTX_DETAIL_INLINE constexpr domain() noexcept = default;

  X3D2_NVTX_DETAIL_NEEDS_VIEW
  X3D2_NVTX_DETAIL_INLINE explicit domain(X3D2_NVTX_DETAIL_VIEW name) noexcept
      : entry_{detail::find_domain({name.data(), name.size()})} {}

  X3D2_NVTX_DETAIL_INLINE explicit domain(char const* name) noexcept
      : entry_{detail::find_domain({name, detail::label_text::unmeasured})} {}

 private:
  X3D2_NVTX_DETAIL_INLINE friend detail::domain_entry* entry_of(domain self) noexcept {
    return self.entry_;
  }

  detail::domain_entry* entry_ = nullptr;
};

X3D2_NVTX_DETAIL_END_PUBLIC
