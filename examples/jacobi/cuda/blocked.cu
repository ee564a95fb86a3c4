// Twenty iterations in one pass over memory.
//
// A block streams down a strip of 224 columns, seven to a lane. Each iteration is a stage of a
// pipeline in registers: it holds two rows, receives the row below them from the stage before, and
// hands its result to the stage after. Left and right neighbours come by shuffle. The strip's rim
// goes wrong by one more cell at each stage, so strips overlap, and only their middles are stored.
//
// Five stages fill a warp's registers, so four warps work in a chain. Rows wait in a ring in shared
// memory, in batches of three. In one turn, between two barriers, each warp advances one batch in
// place, while all threads store the oldest batch and start to fetch another into its room.
//
// The limit is the FP64 units: on an H200 they are busy for two thirds of a large pass, and memory
// for two fifths. The registers allow only eight warps on a multiprocessor, too few to hide every
// shuffle and barrier, and a fifth of the arithmetic goes on the overlap. A grid of 1024 x 1024
// also spends half of its turns on filling the pipelines.
//
// The rate depends on how the compiler assigns registers, and a harmless edit can cost a tenth of
// it. Measure after each.
#include <cuda_pipeline_primitives.h>

#include <climits>

#include "jacobi/cuda/kernels.hpp"
#include "jacobi/cuda/pass_depth.hpp"
#include "jacobi/cuda/residual.cuh"

namespace jacobi::cuda {

constexpr int warps = 4;
constexpr int block_size = warps * warp_size;
constexpr int stages = deepest_pass / warps;  // of each warp
constexpr int lane_cells = 7;                 // odd, so that the lanes meet no bank conflict
constexpr int strip_width = lane_cells * warp_size;
constexpr int margin = deepest_pass;
constexpr int useful_width = strip_width - 2 * margin;
constexpr int batch_rows = 3;  // over three steps the compiler can rename rows, not move them
constexpr int batches_ahead = 2;
constexpr int ring_batches = warps + batches_ahead;
static_assert(stages * warps == deepest_pass && useful_width % 4 == 0);

struct lane_row {
  double cell[lane_cells];
};

union shared_row {
  lane_row of_lane[warp_size];
  double2 pairs[block_size];  // the last few are padding, which is never stored
};

struct shared_rows {
  shared_row ring[ring_batches][batch_rows];
  shared_row last_but_one[2][batch_rows];  // the iteration that the residual compares with
};

// Some rows of one strip. Step n brings in row `first - lag + n`, and the result that takes its
// place in the ring is row `first - 2 * lag + n`.
struct piece {
  index_t left;
  index_t first;
  int height;
  int iterations;
  bool is_leftmost;
  bool is_rightmost;

  // The iterations, rounded up to whole warps. A short pass leaves the first stages idle.
  __device__ int lag() const { return (iterations + stages - 1) / stages * stages; }
};

// Moves rows between the grid and the ring, one pair of cells for each thread, and finds the
// residual on the way out. Rows and columns that the pass does not need, or the grid does not have,
// repeat the nearest that it does. Before Ampere the copies are not asynchronous, and this is
// slower.
class row_mover {
 public:
  __device__ row_mover(pitched_slab const& grid, double const* current, double* next,
                       piece const& where)
      : pitch_{grid.pitch}, first_store_{2 * where.lag()}, stores_{unsigned(where.height)} {
    index_t const top = max(where.first - where.iterations, index_t{0});
    index_t const end = min(where.first + where.height + where.iterations, grid.rows);
    first_fetch_ = static_cast<int>(top - where.first) + where.lag();
    last_fetch_ = static_cast<int>(end - where.first) + where.lag() - 1;

    int const column = 2 * threadIdx.x;
    index_t const i = where.left + column;
    source_ = current + top * pitch_ + min(i, pitch_ - 2);
    target_ = next + (where.first - first_store_ - warps * batch_rows) * pitch_ + i;
    keeps_ = i < grid.nx && (column >= margin || where.is_leftmost) &&
             column < strip_width - (where.is_rightmost ? 0 : margin);
  }

  template <bool Steady>
  __device__ void fetch(int step, shared_row& row) {
    if (threadIdx.x < strip_width / 2) {
      __pipeline_memcpy_async(&row.pairs[threadIdx.x], source_, sizeof(double2));
    }
    if (Steady || (step >= first_fetch_ && step < last_fetch_)) source_ += pitch_;
  }

  template <bool Steady>
  __device__ void store(int step, shared_row const& row, shared_row const& last_but_one) {
    double2 const pair = row.pairs[threadIdx.x];
    double2 const before = last_but_one.pairs[threadIdx.x];
    bool const ready = Steady || unsigned(step - first_store_) < stores_;
    if (ready & keeps_) *reinterpret_cast<double2*>(target_) = pair;
    target_ += pitch_;
    double const x = pair.x - before.x;
    double const y = pair.y - before.y;
    double const change = fabs(x) > fabs(y) ? x : y;
    change_ = ready & (fabs(change) > fabs(change_)) ? change : change_;
  }

  __device__ int last_fetch() const { return last_fetch_; }
  __device__ double largest_change() const { return keeps_ ? fabs(change_) : 0; }

 private:
  double const* source_;
  double* target_;
  index_t pitch_;
  int first_fetch_;  // these count steps
  int last_fetch_;
  int first_store_;
  unsigned stores_;
  bool keeps_;
  double change_ = 0;  // with its sign, which saves an instruction
};

// Bit c of `fixed` makes cell c keep its value.
__device__ inline lane_row update(lane_row above, lane_row centre, lane_row below, unsigned fixed) {
  double const from_left = __shfl_up_sync(whole_warp, centre.cell[lane_cells - 1], 1);
  double const from_right = __shfl_down_sync(whole_warp, centre.cell[0], 1);
  lane_row out;
#pragma unroll
  for (int n = 1; n <= lane_cells; ++n) {
    int const c = n % lane_cells;  // the outer cells last, which gives the shuffles time
    double const left = c > 0 ? centre.cell[c - 1] : from_left;
    double const right = c < lane_cells - 1 ? centre.cell[c + 1] : from_right;
    double const value = average(below.cell[c], above.cell[c], left, right);
    out.cell[c] = fixed >> c & 1 ? centre.cell[c] : value;
  }
  return out;
}

// The stages of one warp. Unless `Steady`, they hold the border fixed, and an idle stage hands its
// rows on unchanged.
class pipeline {
 public:
  __device__ pipeline(pitched_slab const& grid, piece const& where, int warp)
      : is_last_{warp == warps - 1} {
    int const stages_before = where.lag() - (warps - warp) * stages;
    first_batch_ = stages_before < 0 ? INT_MAX : 2 * stages_before / batch_rows;
    idle_stages_ = stages_before == 0 ? (1U << (where.lag() - where.iterations)) - 1 : 0;

    index_t const row_of_step_0 = where.first - where.lag() - stages_before - 1;
    top_step_ = static_cast<int>(max(-row_of_step_0, index_t{INT_MIN / 2}));
    bottom_step_ = static_cast<int>(min(grid.rows - 1 - row_of_step_0, index_t{INT_MAX / 2}));
#pragma unroll
    for (int c = 0; c < lane_cells; ++c) {
      index_t const i = where.left + threadIdx.x % warp_size * lane_cells + c;
      fixed_columns_ |= (i == 0 || i >= grid.nx - 1) << c;
    }
  }

  __device__ bool needs(int batch) const { return batch >= first_batch_; }

  template <bool Steady>
  __device__ void advance(int step, lane_row row, shared_row& result, shared_row& last_but_one) {
    if (is_last_) last_but_one.of_lane[threadIdx.x % warp_size] = centre_[stages - 1];
    if (!Steady) on_border_ = on_border_ << 1 | (step == top_step_) | (step == bottom_step_);
#pragma unroll
    for (int stage = 0; stage < stages; ++stage) {
      unsigned const fixed = (idle_stages_ | on_border_) >> stage & 1 ? ~0U : fixed_columns_;
      lane_row const out = update(above_[stage], centre_[stage], row, Steady ? 0 : fixed);
      above_[stage] = centre_[stage];
      centre_[stage] = row;
      row = out;
    }
    result.of_lane[threadIdx.x % warp_size] = row;
  }

 private:
  lane_row above_[stages] = {};
  lane_row centre_[stages] = {};
  unsigned fixed_columns_ = 0;
  unsigned idle_stages_;
  unsigned on_border_ = 0;  // a bit for each stage
  int top_step_;            // when stage 0 computes the grid's first row
  int bottom_step_;
  int first_batch_;  // earlier ones are still wrong, from the overlap
  bool is_last_;
};

// A steady turn meets no border and no end of the piece, and needs far fewer instructions.
enum class turn_kind { steady, general, moving_only };

template <turn_kind Kind>
__device__ void take_turn(int turn, int warp, shared_rows& shared, row_mover& mover,
                          pipeline& mine) {
  constexpr bool steady = Kind == turn_kind::steady;
  constexpr bool computes = Kind != turn_kind::moving_only;
  int const batch = turn - warp;
  shared_row* const rows = shared.ring[unsigned(batch) % ring_batches];
  shared_row* const oldest = shared.ring[unsigned(turn + batches_ahead) % ring_batches];
#pragma unroll
  for (int r = 0; r < batch_rows; ++r) {
    lane_row const row = computes ? rows[r].of_lane[threadIdx.x % warp_size] : lane_row{};
    if (r == 1) {  // amid the arithmetic, which hides its latency
#pragma unroll
      for (int n = 0; n < batch_rows; ++n) {
        mover.store<steady>((turn - warps) * batch_rows + n, oldest[n],
                            shared.last_but_one[~turn & 1][n]);
        mover.fetch<steady>((turn + batches_ahead) * batch_rows + n, oldest[n]);
      }
    }
    if (computes) {
      mine.advance<steady>(batch * batch_rows + r, row, rows[r], shared.last_but_one[turn & 1][r]);
    }
  }
  __pipeline_commit();
}

__device__ inline void await_next_batch() {
  __pipeline_wait_prior(batches_ahead - 1);
  __syncthreads();
}

// Returns the largest change that this thread has stored.
__device__ inline double stream(pitched_slab const& grid, double const* current, double* next,
                                piece const& where) {
  __shared__ shared_rows shared;
  int const warp =
      __shfl_sync(whole_warp, threadIdx.x / warp_size, 0);  // so it is provably uniform
  row_mover mover{grid, current, next, where};
  pipeline mine{grid, where, warp};
  for (int batch = 0; batch < batches_ahead; ++batch) {
    for (int r = 0; r < batch_rows; ++r)
      mover.fetch<false>(batch * batch_rows + r, shared.ring[batch][r]);
    __pipeline_commit();
  }

  int const batches = (where.height + 2 * where.lag() + batch_rows - 1) / batch_rows;
  bool const gets_steady =
      where.iterations == deepest_pass && !where.is_leftmost && !where.is_rightmost;
  constexpr int steady_from = warps + ceil_div(2 * deepest_pass, batch_rows);
  int const steady_until = gets_steady ? mover.last_fetch() / batch_rows - batches_ahead : 0;
#pragma unroll 1
  for (int turn = 0; turn < batches + warps; ++turn) {
#pragma unroll 1
    for (; turn >= steady_from && turn < steady_until; ++turn) {
      await_next_batch();
      take_turn<turn_kind::steady>(turn, warp, shared, mover, mine);
    }
    await_next_batch();
    if (mine.needs(turn - warp) && turn - warp < batches) {
      take_turn<turn_kind::general>(turn, warp, shared, mover, mine);
    } else {
      take_turn<turn_kind::moving_only>(turn, warp, shared, mover, mine);
    }
  }
  __pipeline_wait_prior(0);
  __syncthreads();
  return mover.largest_change();
}

// The strips are laid end to end, and each block takes an equal share of the time that they need.
// So all finish together, and the overlap above and below is computed as seldom as can be.
struct schedule {
  static constexpr int fraction_bits = 24;  // time is in fixed point, and an inner strip takes 1
  static constexpr index_t one = index_t{1} << fraction_bits;
  // What it costs a block to start on a second strip.
  static constexpr int filling_rows = 2 * deepest_pass + warps * batch_rows;

  int strips;
  index_t rows;
  index_t side_extra;  // the first and the last strip take this much longer, never being steady
  index_t side_pace;   // their rows in a time of 1
  index_t share;

  __device__ int strip_at(index_t time) const {
    return min(static_cast<int>(max(time - side_extra, index_t{0}) >> fraction_bits), strips - 1);
  }
  __device__ index_t row_at(index_t time, int strip) const {
    index_t const elapsed = strip == 0 ? time : time - side_extra - strip * one;
    index_t const pace = strip == 0 || strip == strips - 1 ? side_pace : rows + filling_rows;
    return min(max(elapsed * pace >> fraction_bits, index_t{0}), rows);
  }
};

__global__ void __launch_bounds__(block_size, 2)
    blocked_pass(pitched_slab grid, double const* __restrict__ current, double* __restrict__ next,
                 pass order, residuals* on_device, double* on_host, schedule plan) {
  if (on_device->latest <= order.skip_at) return;

  index_t const from = blockIdx.x * plan.share;
  index_t const until = from + plan.share;
#pragma unroll 1
  for (int strip = plan.strip_at(from); strip <= plan.strip_at(until); ++strip) {
    index_t const first = plan.row_at(from, strip);
    int const height = static_cast<int>(plan.row_at(until, strip) - first);
    if (height == 0) continue;
    piece const where{index_t{strip} * useful_width,
                      grid.updated.first + first,
                      height,
                      order.iterations,
                      strip == 0,
                      strip == plan.strips - 1};
    raise_residual(&on_device->rising, stream(grid, current, next, where));
  }
  report_residual_if_last(on_device, on_host);
}

cudaError_t launch_blocked_pass(pitched_slab grid, double const* current, double* next, pass order,
                                residuals* on_device, double* on_host, int multiprocessors) {
  schedule plan{};
  plan.strips = max(static_cast<int>(ceil_div(grid.nx - 2 * margin, useful_width)), 1);
  plan.rows = grid.updated.count;
  index_t const length = plan.rows + schedule::filling_rows;
  // A second block on each multiprocessor hides latency, but has a pipeline of its own to fill.
  bool const large = plan.strips * length > 128 * multiprocessors;
  int const blocks = (large ? 2 : 1) * multiprocessors;
  plan.side_extra = (large ? 3 : 1) * schedule::one / 8;
  plan.side_pace = ceil_div(length * schedule::one, schedule::one + plan.side_extra);
  plan.share =
      ceil_div(plan.strips * schedule::one + min(plan.strips, 2) * plan.side_extra, blocks);
  blocked_pass<<<blocks, block_size>>>(grid, current, next, order, on_device, on_host, plan);
  return cudaGetLastError();
}

cudaError_t load_blocked_kernel() {
  cudaFuncAttributes unused{};
  return cudaFuncGetAttributes(&unused, blocked_pass);
}

}  // namespace jacobi::cuda
