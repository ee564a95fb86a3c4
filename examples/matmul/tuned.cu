// Plain FP32 at close to the rate of the multiply-add units, with no tensor cores.
//
// A block computes 128 x 128 results, and each of its threads holds 8 x 8 of them in registers, so
// that four 16-byte loads from shared memory feed 64 multiply-adds. Everything is fetched a step
// early into a second buffer: the next slice of A and B into shared memory, and the next operands
// into registers. One barrier a slice is then enough.
//
// A small product has too few such blocks to occupy the GPU. It takes blocks of 64 x 64 instead, in
// which four teams of threads each take a quarter of every slice, and add their sums up at the end.
//
// The rate depends on how the compiler assigns registers, and a harmless edit can cost a tenth of
// it. Measure after each.
#include <cuda_pipeline_primitives.h>

#include "matmul/kernels.hpp"
#include "matmul/patches.cuh"

namespace matmul {

constexpr int large_side = 128;
constexpr int small_side = 64;
constexpr int thread_side = 8;
constexpr int block_size = 256;

// A thread's results are four squares of 4 x 4, this far apart, so that a warp's loads from shared
// memory are contiguous and meet no bank conflict.
constexpr int row_gap = 16;
constexpr int column_gap = 32;

// A is stored transposed. Its padding spreads the transposing stores over all banks.
template <int Side>
struct alignas(16) slice {
  static constexpr int depth = 4 * block_size / Side;

  float a[depth][Side + 4];
  float b[depth][Side];
};

struct alignas(16) operands {
  float a[thread_side];
  float b[thread_side];
};

__device__ inline void copy4(float* to, float const* from) {
  *reinterpret_cast<float4*>(to) = *reinterpret_cast<float4 const*>(from);
}

// Each thread brings four values of A and four of B into every slice. Rows and columns past the
// edge repeat the last ones or are skipped, since their results are never stored. If the depth
// does not divide k, the short slice comes first, which keeps that test out of the main loop.
//
// `Wide` needs n and k to be multiples of 4, and moves the four values as one.
template <int Side, bool Wide>
class slice_loader {
  static constexpr int slice_depth = slice<Side>::depth;

 public:
  __device__ slice_loader(factors const& in, int top, int left, slice<Side>& first) : n_{in.n} {
    int const start = -(-in.k & (slice_depth - 1));
    int const column = min(left + b_column(), in.n - (Wide ? 4 : 1));
    columns_left_ = in.n - column;
    a_ = in.a + index_t{min(top + a_row(), in.m - 1)} * in.k + start + a_depth();
    b_ = in.b + index_t{start + b_depth()} * in.n + column;
#pragma unroll
    for (int c = 0; c < 4; ++c) {
      first.a[a_depth() + c][a_row()] = start + a_depth() + c >= 0 ? a_[c] : 0;
      first.b[b_depth()][b_column() + c] = start + b_depth() >= 0 && c < columns_left_ ? b_[c] : 0;
    }
  }

  // B goes straight to shared memory. A waits in registers, to be transposed.
  __device__ void begin(slice<Side>& next) {
    a_ += slice_depth;
    b_ += index_t{slice_depth} * n_;
    float* const b = &next.b[b_depth()][b_column()];
    if constexpr (Wide) {
      copy4(a_values_, a_);
      __pipeline_memcpy_async(b, b_, sizeof(float4));
    } else {
#pragma unroll
      for (int c = 0; c < 4; ++c) {
        a_values_[c] = a_[c];
        if (c < columns_left_) __pipeline_memcpy_async(b + c, b_ + c, sizeof(float));
      }
    }
    __pipeline_commit();
  }

  __device__ void finish(slice<Side>& next) {
#pragma unroll
    for (int c = 0; c < 4; ++c) next.a[a_depth() + c][a_row()] = a_values_[c];
    __pipeline_wait_prior(0);
  }

 private:
  __device__ static int a_row() { return threadIdx.x / (slice_depth / 4); }
  __device__ static int a_depth() { return threadIdx.x % (slice_depth / 4) * 4; }
  __device__ static int b_depth() { return threadIdx.x / (Side / 4); }
  __device__ static int b_column() { return threadIdx.x % (Side / 4) * 4; }

  alignas(16) float a_values_[4] = {};
  float const* a_;
  float const* b_;
  int n_;
  int columns_left_;
};

template <int Side>
__device__ void load(operands& to, slice<Side> const& from, int depth, int row, int column) {
  copy4(to.a, &from.a[depth][row]);
  copy4(to.a + 4, &from.a[depth][row + row_gap]);
  copy4(to.b, &from.b[depth][column]);
  copy4(to.b + 4, &from.b[depth][column + column_gap]);
}

// Back and forth, so that each multiply-add shares an operand with the one before it and reads it
// from the reuse cache rather than from a register bank.
__device__ inline void accumulate(float (&sums)[thread_side][thread_side], operands const& in) {
#pragma unroll
  for (int i = 0; i < thread_side; ++i) {
#pragma unroll
    for (int step = 0; step < thread_side; ++step) {
      int const j = i % 2 == 0 ? step : thread_side - 1 - step;
      sums[i][j] = fmaf(in.a[i], in.b[j], sums[i][j]);
    }
  }
}

// Leaves the total in team 0.
template <int Teams>
__device__ void add_up_teams(float (&sums)[thread_side][thread_side], int team) {
  constexpr int team_size = block_size / Teams;
  __shared__ float handed_on[thread_side * thread_side][team_size];
#pragma unroll 1
  for (int turn = Teams - 1; turn >= 0; --turn) {
    if (team == turn) {
#pragma unroll
      for (int n = 0; n < thread_side * thread_side; ++n) {
        float& sum = sums[n / thread_side][n % thread_side];
        float& so_far = handed_on[n][threadIdx.x % team_size];
        if (turn < Teams - 1) sum += so_far;
        if (turn > 0) so_far = sum;
      }
    }
    __syncthreads();
  }
}

template <int Side, bool Wide>
__global__ void __launch_bounds__(block_size, 2) tuned(factors in, float* __restrict__ c) {
  constexpr int team_size = Side * Side / (thread_side * thread_side);
  constexpr int teams = block_size / team_size;
  constexpr int slice_depth = slice<Side>::depth;
  constexpr int team_depth = slice_depth / teams;
  constexpr int warps_across = Side / (2 * column_gap);

  __shared__ slice<Side> slices[2];
  int2 const place = place_in_patches((in.m + Side - 1) / Side, (in.n + Side - 1) / Side);
  int2 const corner{place.x * Side, place.y * Side};
  int const team = teams > 1 ? threadIdx.x / team_size : 0;
  int const warp = (threadIdx.x - team * team_size) / 32;
  int const lane = threadIdx.x % 32;
  int const row = warp / warps_across * 2 * row_gap + (lane / 16 * 2 + lane % 2) * 4;
  int const column = warp % warps_across * 2 * column_gap + lane / 2 % 8 * 4;
  int const first_depth = team * team_depth;

  slice_loader<Side, Wide> loader{in, corner.y, corner.x, slices[0]};
  __syncthreads();
  operands held[2];
  load(held[0], slices[0], first_depth, row, column);

  float sums[thread_side][thread_side] = {};
  int current = 0;
#pragma unroll 1
  for (int remaining = in.k; remaining > 0; remaining -= slice_depth) {
    if (remaining > slice_depth) loader.begin(slices[current ^ 1]);
#pragma unroll
    for (int step = 0; step < team_depth; ++step) {
      if (step == team_depth - 1) {
        current ^= 1;
        loader.finish(slices[current]);
        __syncthreads();
      }
      int const next_depth = first_depth + (step + 1) % team_depth;
      load(held[(step + 1) % 2], slices[current], next_depth, row, column);
      accumulate(sums, held[step % 2]);
    }
  }
  if constexpr (teams > 1) add_up_teams<teams>(sums, team);
  if (team != 0) return;

    // One value at a time: wide stores would tie the sums to adjacent registers, which slows the
    // loop.
#pragma unroll
  for (int i = 0; i < thread_side; ++i) {
    int const y = corner.y + row + i / 4 * row_gap + i % 4;
#pragma unroll
    for (int j = 0; j < thread_side; ++j) {
      int const x = corner.x + column + j / 4 * column_gap + j % 4;
      if (y < in.m && x < in.n) c[index_t{y} * in.n + x] = sums[i][j];
    }
  }
}

static index_t count_blocks(factors const& in, int side) {
  return ceil_div(in.m, side) * ceil_div(in.n, side);
}

template <int Side>
static cudaError_t launch(factors in, float* c) {
  auto const kernel = in.n % 4 == 0 && in.k % 4 == 0 ? tuned<Side, true> : tuned<Side, false>;
  kernel<<<static_cast<unsigned>(count_blocks(in, Side)), block_size>>>(in, c);
  return cudaGetLastError();
}

cudaError_t launch_tuned(factors in, float* c, int multiprocessors) {
  // The busiest multiprocessor sets the time. A small block does a quarter of a large one's work,
  // in a third of its time.
  auto const turns = [&](int side) { return ceil_div(count_blocks(in, side), multiprocessors); };
  return turns(small_side) < 3 * turns(large_side) ? launch<small_side>(in, c)
                                                   : launch<large_side>(in, c);
}

}  // namespace matmul
