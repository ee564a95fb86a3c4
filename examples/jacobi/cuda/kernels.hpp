// Each function launches one kernel on the default stream and returns the status of the launch.
#pragma once

#include <cuda_runtime_api.h>

#include "jacobi/problem.hpp"

namespace jacobi::cuda {

// Rows are `pitch` cells apart, a multiple of 4, so that each starts on a 32-byte memory sector.
struct pitched_slab : slab {
  index_t pitch;
};

// In device memory, and all zero at first.
struct residuals {
  double rising;  // the largest change that the running kernel has seen so far
  double latest;  // that of the latest blocked pass
  unsigned finished_blocks;
};

cudaError_t launch_fill(pitched_slab grid, initial_state state, double* cells);
// Raises *residual to the largest change that it sees.
cudaError_t launch_sweep(pitched_slab grid, double const* current, double* next, double* residual);
// Writes its residual to *on_host, which is pinned memory, unless it is skipped.
cudaError_t launch_blocked_pass(pitched_slab grid, double const* current, double* next, pass order,
                                residuals* on_device, double* on_host, int multiprocessors);
cudaError_t launch_copy_back(pitched_slab grid, double const* next, double* current);
cudaError_t launch_pack(pitched_slab grid, double const* current, sample cells, double* packed);

// CUDA loads a kernel at its first launch, which would be timed. These load them now, and fail on
// a GPU that the build has no code for.
cudaError_t load_sweep_kernels();
cudaError_t load_blocked_kernel();

bool is_debug_build();

}  // namespace jacobi::cuda
