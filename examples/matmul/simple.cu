// The two textbook kernels: one result for each thread, in blocks of 32 x 32.
#include "common/device_build.cuh"
#include "matmul/kernels.hpp"

namespace matmul {

constexpr int tile = 32;

struct position {
  index_t row;
  index_t column;
};

// Blocks are numbered along x alone, as y stops at 65,535.
__device__ inline position my_result(factors const& in) {
  auto const across = static_cast<unsigned>(ceil_div(in.n, tile));
  return {index_t{blockIdx.x / across} * tile + threadIdx.y,
          index_t{blockIdx.x % across} * tile + threadIdx.x};
}

// Two loads from global memory for each multiply-add, so the cache is the limit.
template <class Sum>
__global__ void __launch_bounds__(tile* tile) naive(factors in, Sum* c) {
  auto const [row, column] = my_result(in);
  if (row >= in.m || column >= in.n) return;
  Sum sum = 0;
  for (index_t k = 0; k < in.k; ++k) sum += Sum{in.a[row * in.k + k]} * in.b[k * in.n + column];
  c[row * in.n + column] = sum;
}

// A block shares one tile of A and one of B, and fetches the next two into registers while it
// multiplies. A fetch outside a matrix gives zero, which covers ragged edges and also the fetch
// after the last tile. Shared memory is now the limit: still two loads for each multiply-add.
__global__ void __launch_bounds__(tile* tile) tiled(factors in, float* c) {
  __shared__ float a[tile][tile];
  __shared__ float b[tile][tile];
  position const mine = my_result(in);
  int const x = threadIdx.x;
  int const y = threadIdx.y;
  auto const fetch_a = [&](index_t k) {
    return mine.row < in.m && k < in.k ? in.a[mine.row * in.k + k] : 0;
  };
  auto const fetch_b = [&](index_t k) {
    return k < in.k && mine.column < in.n ? in.b[k * in.n + mine.column] : 0;
  };

  float next_a = fetch_a(x);
  float next_b = fetch_b(y);
  float sum = 0;
  for (index_t start = 0; start < in.k; start += tile) {
    a[y][x] = next_a;
    b[y][x] = next_b;
    __syncthreads();
    next_a = fetch_a(start + tile + x);
    next_b = fetch_b(start + tile + y);
#pragma unroll
    for (int k = 0; k < tile; ++k) sum += a[y][k] * b[k][x];
    __syncthreads();
  }
  if (mine.row < in.m && mine.column < in.n) c[mine.row * in.n + mine.column] = sum;
}

template <class Result>
static cudaError_t launch(void (*kernel)(factors, Result*), factors in, Result* c) {
  auto const blocks = static_cast<unsigned>(ceil_div(in.m, tile) * ceil_div(in.n, tile));
  kernel<<<blocks, dim3{tile, tile}>>>(in, c);
  return cudaGetLastError();
}

cudaError_t launch_naive(factors in, float* c) { return launch(naive<float>, in, c); }
cudaError_t launch_tiled(factors in, float* c) { return launch(tiled, in, c); }
cudaError_t launch_in_double_precision(factors in, double* c) {
  return launch(naive<double>, in, c);
}

bool is_debug_build() { return examples::compiled_for_device_debug; }

}  // namespace matmul
