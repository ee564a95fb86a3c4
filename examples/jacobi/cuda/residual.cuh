#pragma once

#include "jacobi/cuda/kernels.hpp"

namespace jacobi::cuda {

constexpr int warp_size = 32;
constexpr unsigned whole_warp = 0xffffffff;

// All lanes of a warp must call this. Doubles of 0 or more are ordered as their bits are, so the
// integer atomic serves; looking first spares nearly all warps even that.
__device__ inline void raise_residual(double* residual, double change) {
  for (int distance = warp_size / 2; distance > 0; distance /= 2) {
    change = fmax(change, __shfl_xor_sync(whole_warp, change, distance));
  }
  if (threadIdx.x % warp_size == 0 && change > __ldcg(residual)) {
    atomicMax(reinterpret_cast<long long*>(residual), __double_as_longlong(change));
  }
}

// All threads call this, after raise_residual. The last block to do so hands the residual to
// the host and to the next kernel, so that no copy or memset has to come between two kernels.
__device__ inline void report_residual_if_last(residuals* on_device, double* on_host) {
  __syncthreads();
  if (threadIdx.x != 0) return;
  __threadfence();
  if (atomicInc(&on_device->finished_blocks, gridDim.x - 1) != gridDim.x - 1) return;
  auto* const rising = reinterpret_cast<unsigned long long*>(&on_device->rising);
  *on_host = on_device->latest = __longlong_as_double(atomicExch(rising, 0));
}

}  // namespace jacobi::cuda
