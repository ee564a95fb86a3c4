// Ten iterations in one pass over memory.
//
// A warp streams down a strip of 128 columns, four to a lane. Each iteration is a stage of a
// pipeline in registers: it holds two rows, receives the row below them from the stage before, and
// hands its result to the stage after. Left and right neighbours come by shuffle. The strip's rim
// goes wrong by one more cell at each stage, so strips overlap, and only their middles are stored.
//
// The limit is the FP64 units, and the registers, which allow only eight warps on a multiprocessor.
#include <cuda_pipeline_primitives.h>

#include "jacobi/cuda/kernels.hpp"
#include "jacobi/cuda/pass_depth.hpp"
#include "jacobi/cuda/residual.cuh"

namespace jacobi::cuda {

constexpr int stages = deepest_pass;
constexpr int lane_cells = 4;
constexpr int strip_width = warp_size * lane_cells;
constexpr int margin = 12;  // `stages`, rounded up to whole lanes and so to whole memory sectors
constexpr int useful_width = strip_width - 2 * margin;
constexpr int unrolled_steps = 5;
static_assert(margin >= stages && margin % lane_cells == 0);

struct alignas(16) lane_row {
  double cell[lane_cells];
};

// The corner is that of the overlap, so it may lie outside the grid.
struct strip {
  index_t left;
  index_t top;
  int height;  // without the overlap
};

// Eight warps are too few to hide memory latency, so each fetches its rows well ahead, into a ring
// of 8 KB in shared memory. Before Ampere the copies are not asynchronous, and this is slower.
//
// Rows and columns beyond the grid repeat its outermost ones. The fixed border keeps them out.
template <bool Masked>
class row_reader {
 public:
  static constexpr int ring_rows = 8;

  __device__ row_reader(pitched_slab const& grid, double const* cells, strip where,
                        lane_row (*ring)[warp_size])
      : ring_{ring},
        pitch_{grid.pitch},
        first_step_{static_cast<int>(max(index_t{0}, -where.top))},
        last_step_{
            static_cast<int>(min(index_t{where.height} + 2 * stages, grid.rows - where.top)) - 1} {
    index_t const i = where.left + 2 * threadIdx.x;
    index_t const first_half = max(index_t{0}, min(i, pitch_ - 2));
    index_t const second_half = min(i + strip_width / 2, pitch_ - 2);
    source_ = cells + (where.top + first_step_) * pitch_ + first_half;
    gap_ = Masked ? static_cast<int>(second_half - first_half) : strip_width / 2;
    for (int step = 0; step < ring_rows - 1; ++step) fetch(step);
  }

  __device__ ~row_reader() { __pipeline_wait_prior(0); }

  __device__ lane_row read(int step) {
    __pipeline_wait_prior(ring_rows - 2);
    __syncwarp();
    lane_row const row = slot(step)[threadIdx.x];
    fetch(step + ring_rows - 1);
    return row;
  }

 private:
  __device__ lane_row* slot(int step) { return ring_[static_cast<unsigned>(step) % ring_rows]; }

  __device__ void fetch(int step) {
    double2* const pair = reinterpret_cast<double2*>(slot(step)) + threadIdx.x;
    __pipeline_memcpy_async(pair, source_, sizeof(double2));
    __pipeline_memcpy_async(pair + warp_size, source_ + gap_, sizeof(double2));
    __pipeline_commit();
    if ((!Masked || step >= first_step_) && step < last_step_) source_ += pitch_;
  }

  lane_row (*ring_)[warp_size];
  index_t pitch_;
  int first_step_;
  int last_step_;
  double const* source_;
  int gap_;
};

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
                               strip where, int iterations, lane_row (*ring)[warp_size]) {
  int const column = threadIdx.x * lane_cells;
  index_t const i = where.left + column;
  bool const stores = column >= margin && column < margin + useful_width && i < grid.nx;
  unsigned fixed_columns = 0;
#pragma unroll
  for (int c = 0; c < lane_cells; ++c) fixed_columns |= (i + c <= 0 || i + c >= grid.nx - 1) << c;
  unsigned const idle_stages = (1U << (stages - iterations)) - 1;
  unsigned stages_on_border = 0;

  row_reader<Masked> reader{grid, current, where, ring};
  lane_row above[stages] = {};
  lane_row centre[stages] = {};
  double* target = next + (where.top - stages) * grid.pitch + i;
  double change = 0;

  // Over five steps the compiler can rename the rows' registers rather than move them.
  constexpr int batch = Masked ? 1 : unrolled_steps;
#pragma unroll 1
  for (int start = 0; start < where.height + 2 * stages; start += batch) {
#pragma unroll
    for (int step = start; step < start + batch; ++step, target += grid.pitch) {
      lane_row row = reader.read(step);
      index_t const j = where.top + step - 1;  // the row that stage 0 computes now
      stages_on_border = stages_on_border << 1 | (j == 0 || j == grid.rows - 1);
#pragma unroll
      for (int stage = 0; stage < stages; ++stage) {
        unsigned const fixed = (idle_stages | stages_on_border) >> stage & 1 ? ~0U : fixed_columns;
        lane_row const out = update(above[stage], centre[stage], row, Masked ? fixed : 0);
        above[stage] = centre[stage];
        centre[stage] = row;
        row = out;
      }

      // The first right row comes out once the pipeline has filled. Selects, not a branch, which
      // would stop the compiler from overlapping the steps.
      bool const ready = unsigned(step - 2 * stages) < unsigned(where.height);
      bool const wanted = stores & ready;
      if (wanted) *reinterpret_cast<lane_row*>(target) = row;
#pragma unroll
      for (int c = 0; c < lane_cells; ++c) {
        double const difference = fabs(row.cell[c] - above[stages - 1].cell[c]);
        change = wanted & (difference > change) ? difference : change;
      }
    }
  }
  return change;
}

__global__ void __launch_bounds__(warp_size)
    blocked_pass(pitched_slab grid, double const* __restrict__ current, double* __restrict__ next,
                 double* residual, int iterations, unsigned strips_across, int strip_height) {
  __shared__ lane_row ring[row_reader<true>::ring_rows][warp_size];
  // The bottom strips are slow ones, so they start first rather than finish alone.
  unsigned const number = (blockIdx.x + gridDim.x - strips_across) % gridDim.x;
  index_t const first = grid.updated.first + index_t{number / strips_across} * strip_height;
  auto const height = static_cast<int>(min(index_t{strip_height}, grid.updated.end() - first));
  strip const where{index_t{number % strips_across} * useful_width - margin, first - stages,
                    height};

  bool const plain = iterations == stages && where.left >= 0 && where.top >= 0 &&
                     where.left + strip_width <= grid.nx && first + height + stages <= grid.rows;
  double const change = plain ? stream_strip<false>(grid, current, next, where, iterations, ring)
                              : stream_strip<true>(grid, current, next, where, iterations, ring);
  raise_residual(residual, change);
}

cudaError_t launch_blocked_pass(pitched_slab grid, double const* current, double* next,
                                double* residual, int iterations, int multiprocessors) {
  // Tall strips waste less on their overlap; short ones keep every multiprocessor busy.
  index_t const across = ceil_div(grid.nx, useful_width);
  index_t const wanted_down = ceil_div(8 * multiprocessors, across);
  index_t const height =
      max(index_t{30}, min(ceil_div(grid.updated.count, wanted_down), index_t{200}));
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
