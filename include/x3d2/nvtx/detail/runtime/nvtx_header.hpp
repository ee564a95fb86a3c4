// SPDX-License-Identifier: BSD-3-Clause
// Includes NVTX's C header.
#pragma once

#if defined(__has_include)
#if !__has_include(<nvtx3/nvToolsExt.h>)
#error "X3D2_NVTX is on but <nvtx3/nvToolsExt.h> is missing: add the CUDA Toolkit's include folder"
#endif
#endif

#include <x3d2/nvtx/detail/runtime/os.hpp>

// NVTX's table is a weak variable that points at some 70 stubs, so every file that includes the
// header compiles them all. As an inline variable it is emitted only where it is used. It stays
// weak, or ThinLTO would not merge it with those of other files. The stubs run once at most, and
// need no optimising.
#if defined(__ELF__) && !defined(NVTX_VERSION) && !defined(NVTX_NO_IMPL) && \
    __has_include(<nvtx3/nvtxDetail/nvtxLinkOnce.h>)
#include <nvtx3/nvtxDetail/nvtxLinkOnce.h>
#undef NVTX_LINKONCE_DEFINE_GLOBAL
#undef NVTX_LINKONCE_DEFINE_FUNCTION
#define NVTX_LINKONCE_DEFINE_GLOBAL __attribute__((weak)) X3D2_NVTX_DETAIL_HIDDEN inline
#define NVTX_LINKONCE_DEFINE_FUNCTION \
  extern "C" X3D2_NVTX_DETAIL_UNOPTIMISED X3D2_NVTX_DETAIL_HIDDEN inline
#endif

#include <nvtx3/nvToolsExt.h>
