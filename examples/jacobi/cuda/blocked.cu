// Ten iterations in one pass over memory.
//
// A warp streams down a strip of 128 columns, four to a lane. Each iteration is a stage of a
// pipeline in registers: it holds two rows, receives the row below them from the stage before, and
// hands its result to the stage after. Left and right neighbours come by shuffle. The strip's rim
// goes wrong by one more cell at each stage, so strips overlap by ten cells on every side.
//
// The registers allow only eight warps on a multiprocessor, too few to hide memory latency, so rows
// are fetched well ahead into a ring in shared memory (7 KB a warp; asynchronously from Ampere on).
#include <cuda_pipeline_primitives.h>

#include "jacobi/cuda/kernels.hpp"
#include "jacobi/cuda/pass_depth.hpp"
#include "jacobi/cuda/residual.cuh"

namespace jacobi::cuda {

constexpr int stages = deepest_pass;
constexpr int lane_cells = 4;
constexpr int strip_width = warp_size * lane_cells;
constexpr int useful_width = strip_width - 2 * stages;
constexpr int strip_pairs = strip_width / 2;
constexpr int ring_rows = 8;
constexpr int unrolled_steps = 2;
static_assert(stages % 2 == 0, "strips must start on a 16-byte boundary");

struct lane_row {
  double cell[lane_cells];
};

struct strip {
  index_t left;  // of the widened strip, so these two may be negative
  index_t top;
  int steps;  // rows to read
};

// Rows and columns beyond the grid repeat its last ones. The fixed border keeps them out.
__device__ inline void prefetch_row(pitched_slab const& grid, double const* current, strip where,
                                    int step, double2* slot) {
  if (step < where.steps) {
    double const* row =
        current + max(index_t{0}, min(where.top + step, grid.rows - 1)) * grid.pitch;
#pragma unroll
    for (int half = 0; half < 2; ++half) {
      int const pair = half * warp_size + threadIdx.x;
      index_t const i = max(index_t{0}, min(where.left + 2 * pair, grid.pitch - 2));
      __pipeline_memcpy_async(slot + pair, row + i, sizeof(double2));
    }
  }
  __pipeline_commit();
}

// Bit c of `fixed` makes cell c keep its value.
__device__ inline lane_row update(lane_row above, lane_row centre, lane_row below, unsigned fixed) {
  double const from_left = __shfl_up_sync(whole_warp, centre.cell[lane_cells - 1], 1);
  double const from_right = __shfl_down_sync(whole_warp, centre.cell[0], 1);
  lane_row out;
#pragma unroll
  for (int c = 0; c < lane_cells; ++c) {
    double const left = c > 0 ? centre.cell[c - 1] : from_left;
    double const right = c < lane_cells - 1 ? centre.cell[c + 1] : from_right;
    double const value = average(below.cell[c], above.cell[c], left, right);
    out.cell[c] = fixed >> c & 1 ? centre.cell[c] : value;
  }
  return out;
}

// `Masked` is the general form: it holds the border fixed, and for a short pass lets the first
// stages hand their rows on unchanged. Strips that need neither take the faster form.
template <bool Masked>
__device__ double stream_strip(pitched_slab const& grid, double const* current, double* next,
                               strip where, int iterations, double2 (*ring)[strip_pairs]) {
  int const lane = threadIdx.x;
  unsigned fixed_columns = 0;
  unsigned useful_columns = 0;
#pragma unroll
  for (int c = 0; c < lane_cells; ++c) {
    int const column = lane * lane_cells + c;
    index_t const i = where.left + column;
    fixed_columns |= (i <= 0 || i >= grid.nx - 1) << c;
    useful_columns |= (column >= stages && column < stages + useful_width && i < grid.nx) << c;
  }
  unsigned const idle_stages = (1U << (stages - iterations)) - 1;
  unsigned stages_on_border = 0;

  for (int step = 0; step < ring_rows - 1; ++step) {
    prefetch_row(grid, current, where, step, ring[step]);
  }
  lane_row above[stages] = {};
  lane_row centre[stages] = {};
  double change = 0;
#pragma unroll(Masked ? 1 : unrolled_steps)
  for (int step = 0; step < where.steps; ++step) {
    __pipeline_wait_prior(ring_rows - 2);
    __syncwarp();
    double2 const* slot = ring[step % ring_rows] + 2 * lane;
    lane_row row{{slot[0].x, slot[0].y, slot[1].x, slot[1].y}};
    int const ahead = step + ring_rows - 1;
    prefetch_row(grid, current, where, ahead, ring[ahead % ring_rows]);

    index_t const j = where.top + step - 1;  // the row that stage 0 computes now
    stages_on_border = stages_on_border << 1 | (j <= 0 || j >= grid.rows - 1);
#pragma unroll
    for (int stage = 0; stage < stages; ++stage) {
      unsigned const fixed = (idle_stages | stages_on_border) >> stage & 1 ? ~0U : fixed_columns;
      lane_row const out = update(above[stage], centre[stage], row, Masked ? fixed : 0);
      above[stage] = centre[stage];
      centre[stage] = row;
      row = out;
    }

    // The pipeline gives its first right row once it has read 2 * stages.
    lane_row const& old = above[stages - 1];
    index_t const start = (j - (stages - 1)) * grid.pitch + where.left + lane * lane_cells;
#pragma unroll
    for (int c = 0; c < lane_cells; c += 2) {
      if (step >= 2 * stages && useful_columns >> c & 1) {
        *reinterpret_cast<double2*>(next + start + c) = {row.cell[c], row.cell[c + 1]};
        double const x = fabs(row.cell[c] - old.cell[c]);
        double const y = fabs(row.cell[c + 1] - old.cell[c + 1]);
        change = x > change ? x : change;
        change = y > change ? y : change;
      }
    }
  }
  return change;
}

__global__ void __launch_bounds__(warp_size)
    blocked_pass(pitched_slab grid, double const* __restrict__ current, double* __restrict__ next,
                 double* residual, int iterations, unsigned strips_across, int strip_height) {
  __shared__ double2 ring[ring_rows][strip_pairs];
  index_t const first = grid.updated.first + index_t{blockIdx.x / strips_across} * strip_height;
  auto const height = static_cast<int>(min(index_t{strip_height}, grid.updated.end() - first));
  strip const where{index_t{blockIdx.x % strips_across} * useful_width - stages, first - stages,
                    height + 2 * stages};
  bool const plain = iterations == stages && where.left >= 0 &&
                     where.left + strip_width <= grid.nx && where.top >= 0 &&
                     where.top + where.steps <= grid.rows;
  raise_residual(residual, plain
                               ? stream_strip<false>(grid, current, next, where, iterations, ring)
                               : stream_strip<true>(grid, current, next, where, iterations, ring));
}

cudaError_t launch_blocked_pass(pitched_slab grid, double const* current, double* next,
                                double* residual, int iterations, int multiprocessors) {
  // Tall strips waste less on their overlap; short ones keep every multiprocessor busy.
  index_t const across = ceil_div(grid.nx, useful_width);
  index_t const wanted_down = ceil_div(8 * multiprocessors, across);
  index_t const height =
      max(index_t{32}, min(ceil_div(grid.updated.count, wanted_down), index_t{160}));
  auto const strips = static_cast<unsigned>(across * ceil_div(grid.updated.count, height));
  blocked_pass<<<strips, warp_size>>>(grid, current, next, residual, iterations,
                                      static_cast<unsigned>(across), static_cast<int>(height));
  return cudaGetLastError();
}

cudaError_t load_blocked_kernel() {
  cudaFuncAttributes unused{};
  return cudaFuncGetAttributes(&unused, blocked_pass);
}

}  // namespace jacobi::cuda
