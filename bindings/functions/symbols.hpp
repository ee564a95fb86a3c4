// SPDX-License-Identifier: BSD-3-Clause
// From a function's address to what people call it.
#pragma once

#include "../from_malloc.hpp"

#include <x3d2/nvtx/detail/runtime/process.hpp>

X3D2_NVTX_DETAIL_BEGIN_HIDDEN

/// Whatever the binary holds: each part may be empty.
struct symbol : from_malloc::object {
  from_malloc::string name;
  from_malloc::string file;
  unsigned line = 0;
};

/// Defined once over libbacktrace and once over libdw.
symbol look_up_symbol(reentry_guard const& call, void const* address);

/// With a readable name, or with none if it is excluded, or of the standard library or of ours.
symbol describe_function(reentry_guard const& call, void const* address);

X3D2_NVTX_DETAIL_END_HIDDEN
