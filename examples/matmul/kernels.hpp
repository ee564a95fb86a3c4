// Each function launches its kernels on the default stream and returns the status of the launch.
#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>

#include "common/arithmetic.hpp"

namespace matmul {

using examples::ceil_div;
using examples::index_t;

// A is m x k and B is k x n. All matrices are row-major and unpadded, and start on a 16-byte
// boundary. Kernels touch nothing outside them.
struct factors {
  float const* a;
  float const* b;
  int m;
  int n;
  int k;
};

cudaError_t launch_naive(factors in, float* c);
cudaError_t launch_tiled(factors in, float* c);
cudaError_t launch_tuned(factors in, float* c, int multiprocessors);
// Needs compute capability 8.0, and `tensor_workspace_bytes` of device memory to work in.
cudaError_t launch_tensor(factors in, float* c, std::byte* workspace);
index_t tensor_workspace_bytes(int m, int n, int k);
cudaError_t launch_in_double_precision(factors in, double* c);

// What the tensor kernel's code for this GPU was compiled for: 80 for sm_80, and so on.
cudaError_t find_tensor_architecture(int* architecture);
bool is_debug_build();

}  // namespace matmul
