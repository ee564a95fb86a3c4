// Each function launches one kernel on the default stream and returns the status of the launch.
#pragma once

#include <cuda_runtime_api.h>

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
cudaError_t launch_tuned(factors in, float* c);
cudaError_t launch_in_double_precision(factors in, double* c);

bool is_debug_build();

}  // namespace matmul
