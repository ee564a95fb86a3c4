#pragma once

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

}  // namespace jacobi::cuda
