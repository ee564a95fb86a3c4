// The kernels that touch each cell once. Memory bandwidth is their only limit.
#include "common/device_build.cuh"
#include "jacobi/cuda/kernels.hpp"
#include "jacobi/cuda/residual.cuh"

namespace jacobi::cuda {

constexpr int block_size = 128;
constexpr int rows_per_thread = 8;

// One iteration. A thread takes two columns, for 16-byte accesses, and a few rows, all loaded
// before the first is used. Neighbours to the left and right come from cache. Border columns are
// written with the value they had, since writing part of a sector would cost a read.
__global__ void __launch_bounds__(block_size)
    sweep(pitched_slab grid, double const* __restrict__ current, double* __restrict__ next,
          double* residual, unsigned blocks_across) {
  index_t const i = 2 * (index_t{blockIdx.x % blocks_across} * block_size + threadIdx.x);
  index_t const first = grid.updated.first + index_t{blockIdx.x / blocks_across} * rows_per_thread;
  double change = 0;
  if (i < grid.nx) {
    bool const x_is_inner = i > 0 && i < grid.nx - 1;
    bool const y_is_inner = i + 1 < grid.nx - 1;
    double2 rows[rows_per_thread + 2];
    double left[rows_per_thread + 2];
    double right[rows_per_thread + 2];
#pragma unroll
    for (int r = 0; r < rows_per_thread + 2; ++r) {
      double const* cell = current + min(first + r - 1, grid.updated.end()) * grid.pitch + i;
      rows[r] = *reinterpret_cast<double2 const*>(cell);
      left[r] = x_is_inner ? cell[-1] : 0;
      right[r] = y_is_inner ? cell[2] : 0;
    }
#pragma unroll
    for (int r = 1; r <= rows_per_thread; ++r) {
      index_t const j = first + r - 1;
      double2 const old = rows[r];
      double2 const out{
          x_is_inner ? average(rows[r + 1].x, rows[r - 1].x, left[r], old.y) : old.x,
          y_is_inner ? average(rows[r + 1].y, rows[r - 1].y, old.x, right[r]) : old.y};
      if (j < grid.updated.end()) {
        *reinterpret_cast<double2*>(next + j * grid.pitch + i) = out;
        change = fmax(change, fmax(fabs(out.x - old.x), fabs(out.y - old.y)));
      }
    }
  }
  raise_residual(residual, change);
}

__device__ inline index_t thread_number() { return index_t{blockIdx.x} * block_size + threadIdx.x; }

__global__ void copy_back(double2 const* __restrict__ next, double2* __restrict__ current,
                          index_t count) {
  index_t const n = thread_number();
  if (n < count) current[n] = next[n];
}

__global__ void fill(pitched_slab grid, initial_state state, double* cells) {
  index_t const n = thread_number();
  if (n >= grid.rows * grid.pitch) return;
  cells[n] = initial_value(state, grid.nx, grid.origin + n / grid.pitch, n % grid.pitch);
}

__global__ void pack(double const* current, index_t pitch, sample cells, double* packed) {
  index_t const n = thread_number();
  if (n >= cells.size()) return;
  index_t const j = cells.first_row + n / cells.columns * cells.stride;
  packed[n] = current[j * pitch + n % cells.columns * cells.stride];
}

static unsigned blocks_for(index_t threads) {
  return static_cast<unsigned>(ceil_div(threads, block_size));
}

// Blocks are numbered along x alone, as y stops at 65,535.
cudaError_t launch_sweep(pitched_slab grid, double const* current, double* next, double* residual) {
  unsigned const across = blocks_for(ceil_div(grid.nx, 2));
  auto const down = static_cast<unsigned>(ceil_div(grid.updated.count, rows_per_thread));
  sweep<<<across * down, block_size>>>(grid, current, next, residual, across);
  return cudaGetLastError();
}

cudaError_t launch_copy_back(pitched_slab grid, double const* next, double* current) {
  index_t const start = grid.updated.first * grid.pitch;
  index_t const pairs = grid.updated.count * grid.pitch / 2;
  copy_back<<<blocks_for(pairs), block_size>>>(reinterpret_cast<double2 const*>(next + start),
                                               reinterpret_cast<double2*>(current + start), pairs);
  return cudaGetLastError();
}

cudaError_t launch_fill(pitched_slab grid, initial_state state, double* cells) {
  fill<<<blocks_for(grid.rows * grid.pitch), block_size>>>(grid, state, cells);
  return cudaGetLastError();
}

cudaError_t launch_pack(pitched_slab grid, double const* current, sample cells, double* packed) {
  pack<<<blocks_for(cells.size()), block_size>>>(current, grid.pitch, cells, packed);
  return cudaGetLastError();
}

cudaError_t load_sweep_kernels() {
  cudaFuncAttributes unused{};
  cudaError_t const status = cudaFuncGetAttributes(&unused, sweep);
  return status != cudaSuccess ? status : cudaFuncGetAttributes(&unused, copy_back);
}

bool is_debug_build() { return examples::compiled_for_device_debug; }

}  // namespace jacobi::cuda
