// SPDX-License-Identifier: BSD-3-Clause
// The runtime of the compiled form. Define X3D2_NVTX_COMPILED everywhere, and include this in one
// file of each executable or shared library. The CMake target x3d2::nvtx_compiled does both.
#pragma once

#if !defined(X3D2_NVTX_COMPILED)
#error "<x3d2/nvtx/implementation.hpp> belongs to the compiled form: define X3D2_NVTX_COMPILED"
#endif

#include <x3d2/nvtx/fields.hpp>

#if X3D2_NVTX_DETAIL_ON
#include <x3d2/nvtx/detail/runtime/ranges.hpp>
#include <x3d2/nvtx/detail/runtime/schemas.hpp>
#endif
