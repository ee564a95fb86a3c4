// SPDX-License-Identifier: BSD-3-Clause
// The runtime behind the target x3d2::nvtx_compiled.
#ifndef X3D2_NVTX_COMPILED
#define X3D2_NVTX_COMPILED
#endif
#include <x3d2/nvtx/implementation.hpp>
