// SPDX-License-Identifier: BSD-3-Clause
// Names for CUDA streams. Compiled in, it includes the CUDA Toolkit's headers and NVTX's, in the
// compiled form too; it links nothing.
#pragma once

#include <x3d2/nvtx/detail/dispatch.hpp>

#if X3D2_NVTX_DETAIL_ON
#include <x3d2/nvtx/detail/runtime/nvtx_header.hpp>

#include <nvtx3/nvToolsExtCudaRt.h>
#endif

struct CUstream_st;  // cudaStream_t and CUstream both point to it

#if X3D2_NVTX_DETAIL_ON
X3D2_NVTX_DETAIL_BEGIN_HIDDEN

inline void send_stream_name(void* stream, char const* name) noexcept {
  nvtxNameCudaStreamA(static_cast<cudaStream_t>(stream), name);
}

X3D2_NVTX_DETAIL_END_HIDDEN
#endif
X3D2_NVTX_DETAIL_BEGIN_PUBLIC

/// What a tool calls the stream.
X3D2_NVTX_DETAIL_INLINE void name_stream([[maybe_unused]] CUstream_st* stream,
                                         [[maybe_unused]] label name) noexcept {
#if X3D2_NVTX_DETAIL_ON
  if (detail::is_sending<default_domain>()) {
    detail::name_resource(name.text_, stream, &detail::send_stream_name);
  }
#endif
}

X3D2_NVTX_DETAIL_END_PUBLIC
