// An FP32 product on the FP16 tensor cores, after Ootomo and Yokota (2022).
//
// FP16 has too little range, so each row of A and each column of B is first scaled by a power of
// two. It has too few digits, so each value is then split in two: x = high + low / 2048. Three
// products, high high + (high low + low high) / 2048, then carry about 22 of FP32's 24 bits.
//
// Tensor cores truncate their sums, which over a long k would cost far more than those two bits.
// So they add up only 32 products at a time, and the ordinary FP32 units, which round, add up the
// rest. That is also 32 times fewer roundings than a running sum has, so over a long k this product
// is the more accurate.
//
// The price of one scale for a whole row or column: a value below 2^-28 of the largest in its line
// loses bits, and one below 2^-51 counts as zero. An infinity or a NaN turns its whole row or
// column of C into NaN.
//
// The limit is the rate of `mma.sync`, the instruction that all GPUs since Ampere share. On an
// H200 a large product reaches two thirds of it, with the splitting included.
#include <cuda_fp16.h>
#include <cuda_pipeline_primitives.h>

#include <algorithm>
#include <cfloat>

#include "matmul/kernels.hpp"
#include "matmul/patches.cuh"

namespace matmul {

constexpr int warp_size = 32;
constexpr int block_warps = 4;
constexpr int block_threads = block_warps * warp_size;
constexpr float low_scale = 2048;

// The unit of work is a tile of 16 x 16 values, and these sizes count tiles.
constexpr int tile_side = 16;
constexpr int warp_side = 4;
constexpr int block_height = 8;
constexpr int block_width = 8;
constexpr int slice_tiles = 2;  // along k
constexpr int slice_depth = slice_tiles * tile_side;
static_assert(block_height * block_width == block_warps * warp_side * warp_side);

// Larger matrices are taken a panel at a time, which bounds the workspace at 2 GiB.
constexpr int panel_side = 16384;

// Each lane's eight halves lie together, just as `mma.sync` takes them. The product's loads are
// then contiguous, and need no test for an edge, since the split pads with zeros.
struct tile {
  uint4 high[warp_size];
  uint4 low[warp_size];
};

// Part of A, whose lines are rows, or of B, whose lines are columns.
template <bool IsA>
struct panel {
  static constexpr int block_tiles = IsA ? block_height : block_width;
  using slice = tile[block_tiles][slice_tiles];

  float const* values;
  int pitch;
  int lines;
  int depth;
  float* largest;  // the largest finite magnitude in each line
  slice* split;    // all the slices of one block of lines, then those of the next

  __host__ __device__ int blocks() const { return ceil_div(lines, block_tiles * tile_side); }
  __host__ __device__ int slices() const { return ceil_div(depth, slice_depth); }

  __device__ float at(int line, int k) const {
    if (line >= lines || k >= depth) return 0;
    return IsA ? values[index_t{line} * pitch + k] : values[index_t{k} * pitch + line];
  }

  // The power of two that brings the line's largest value to between 2^14 and 2^15.
  __device__ int shift(int line) const {
    return 14 + 127 - (__float_as_int(__ldg(largest + line)) >> 23);
  }
};

// A thread looks at 32 values of one line. Neighbours in memory go to neighbouring lanes, so a warp
// shares one line of A, or has 32 of B.
template <bool IsA>
__global__ void __launch_bounds__(block_threads) find_largest(panel<IsA> in) {
  constexpr int sharing = IsA ? warp_size : 1;
  int const line = (blockIdx.x * block_threads + threadIdx.x) / sharing;
  int const first = blockIdx.y * slice_depth * sharing + threadIdx.x % sharing;
  float largest = 0;
#pragma unroll
  for (int n = 0; n < slice_depth; ++n) {
    float const size = fabsf(in.at(line, first + n * sharing));
    largest = fmaxf(largest, size <= FLT_MAX ? size : 0);
  }
  for (int distance = sharing / 2; distance > 0; distance /= 2) {
    largest = fmaxf(largest, __shfl_xor_sync(~0U, largest, distance));
  }
  if (threadIdx.x % sharing == 0) {  // floats of 0 or more are ordered as their bits are
    atomicMax(reinterpret_cast<int*>(in.largest + line), __float_as_int(largest));
  }
}

// A warp makes one slice of 16 lines. A lane has two lines and two pairs of k in each tile, both 8
// apart.
template <bool IsA>
__global__ void __launch_bounds__(block_threads) split(panel<IsA> in) {
  int const lane = threadIdx.x % warp_size;
  int const slice = IsA ? blockIdx.x : blockIdx.y;
  int const line_tile = (IsA ? blockIdx.y : blockIdx.x) * block_warps + threadIdx.x / warp_size;
  auto& out =
      in.split[line_tile / in.block_tiles * in.slices() + slice][line_tile % in.block_tiles];

  alignas(uint4) __half2 high[slice_tiles][4];
  alignas(uint4) __half2 low[slice_tiles][4];
#pragma unroll
  for (int t = 0; t < slice_tiles; ++t) {
#pragma unroll
    for (int pair = 0; pair < 4; ++pair) {
      int const line = line_tile * tile_side + lane / 4 + (IsA ? pair % 2 : pair / 2) * 8;
      int const k =
          slice * slice_depth + t * tile_side + lane % 4 * 2 + (IsA ? pair / 2 : pair % 2) * 8;
      float const x = scalbnf(in.at(line, k), in.shift(line));
      float const y = scalbnf(in.at(line, k + 1), in.shift(line));
      high[t][pair] = __floats2half2_rn(x, y);
      float2 const kept = __half22float2(high[t][pair]);
      low[t][pair] = __floats2half2_rn((x - kept.x) * low_scale, (y - kept.y) * low_scale);
    }
  }
#pragma unroll
  for (int t = 0; t < slice_tiles; ++t) {
    out[t].high[lane] = *reinterpret_cast<uint4*>(high[t]);
    out[t].low[lane] = *reinterpret_cast<uint4*>(low[t]);
  }
}

// A lane's share of a tile of C: two rows and two pairs of columns, both 8 apart.
struct lane_sums {
  float at[8];

  __device__ static int row(int n) { return threadIdx.x % warp_size / 4 + n / 2 % 2 * 8; }
  __device__ static int column(int n) { return threadIdx.x % 4 * 2 + n % 2 + n / 4 * 8; }
};

__device__ inline void multiply_add(lane_sums& sums, uint4 a, uint4 b) {
#if __CUDA_ARCH__ >= 800
#pragma unroll
  for (int side = 0; side < 2; ++side) {
    float* const c = sums.at + 4 * side;
    asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32"
        " {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
        : "+f"(c[0]), "+f"(c[1]), "+f"(c[2]), "+f"(c[3])
        : "r"(a.x), "r"(a.y), "r"(a.z), "r"(a.w), "r"(side ? b.z : b.x), "r"(side ? b.w : b.y));
  }
#else
  __trap();
#endif
}

// The small terms go first, so that only the last two sums are truncated at full size.
__device__ inline void add_slice(lane_sums& sums, tile const* a, tile const* b) {
  int const lane = threadIdx.x % warp_size;
  lane_sums part{};
#pragma unroll
  for (int t = 0; t < slice_tiles; ++t) {
    multiply_add(part, a[t].low[lane], b[t].high[lane]);
    multiply_add(part, a[t].high[lane], b[t].low[lane]);
  }
  for (float& value : part.at) value *= 1 / low_scale;
#pragma unroll
  for (int t = 0; t < slice_tiles; ++t) multiply_add(part, a[t].high[lane], b[t].high[lane]);
#pragma unroll
  for (int n = 0; n < 8; ++n) sums.at[n] += part.at[n];
}

template <class Slice>
__device__ void fetch(Slice& to, Slice const& from) {
#pragma unroll
  for (unsigned n = 0; n < sizeof(Slice) / sizeof(uint4); n += block_threads) {
    __pipeline_memcpy_async(reinterpret_cast<uint4*>(to) + n + threadIdx.x,
                            reinterpret_cast<uint4 const*>(from) + n + threadIdx.x, sizeof(uint4));
  }
}

// Two of these take 64 KB, which every GPU since Ampere has for a block.
struct slice_pair {
  panel<true>::slice a;
  panel<false>::slice b;
};

// A block computes 128 x 128 results, and fetches the next slices while it multiplies these.
__global__ void __launch_bounds__(block_threads)
    tensor(panel<true> a, panel<false> b, float* __restrict__ c, bool adds_to_c) {
  extern __shared__ slice_pair held[];
  int2 const place = place_in_patches(a.blocks(), b.blocks());
  int const top = threadIdx.x / warp_size / (block_width / warp_side) * warp_side;
  int const left = threadIdx.x / warp_size % (block_width / warp_side) * warp_side;
  int const slices = a.slices();
  auto const fetch_slices = [&](int slice) {
    fetch(held[slice % 2].a, a.split[place.y * slices + slice]);
    fetch(held[slice % 2].b, b.split[place.x * slices + slice]);
    __pipeline_commit();
  };

  lane_sums sums[warp_side][warp_side] = {};
  fetch_slices(0);
#pragma unroll 1
  for (int slice = 0; slice < slices; ++slice) {
    __pipeline_wait_prior(0);
    __syncthreads();
    if (slice + 1 < slices) fetch_slices(slice + 1);
#pragma unroll
    for (int i = 0; i < warp_side; ++i) {
#pragma unroll
      for (int j = 0; j < warp_side; ++j) {
        add_slice(sums[i][j], held[slice % 2].a[top + i], held[slice % 2].b[left + j]);
      }
    }
  }

#pragma unroll
  for (int i = 0; i < warp_side; ++i) {
#pragma unroll
    for (int j = 0; j < warp_side; ++j) {
#pragma unroll
      for (int n = 0; n < 8; ++n) {
        int const y = (place.y * block_height + top + i) * tile_side + lane_sums::row(n);
        int const x = (place.x * block_width + left + j) * tile_side + lane_sums::column(n);
        float const value = scalbnf(sums[i][j].at[n], -a.shift(y) - b.shift(x));
        float* const target = c + index_t{y} * b.pitch + x;
        if (y < a.lines && x < b.lines) *target = adds_to_c ? *target + value : value;
      }
    }
  }
}

template <bool IsA>
static void prepare(panel<IsA> const& in) {
  auto const grid = [](index_t x, index_t y) { return dim3(x, y); };
  constexpr int sharing = IsA ? warp_size : 1;
  find_largest<<<grid(ceil_div(in.lines * sharing, block_threads), ceil_div(in.slices(), sharing)),
                 block_threads>>>(in);
  // Blocks that run together read neighbouring memory.
  int const groups = in.blocks() * in.block_tiles / block_warps;
  split<<<IsA ? grid(in.slices(), groups) : grid(groups, in.slices()), block_threads>>>(in);
}

// The workspace holds the largest values of both panels, then A's slices, then B's.
constexpr index_t bytes_of_largest = 2 * panel_side * sizeof(float);

template <bool IsA>
static index_t bytes_of_split(int lines, int k) {
  panel<IsA> const first{nullptr, 0,      std::min(lines, panel_side), std::min(k, panel_side),
                         nullptr, nullptr};
  return index_t{first.blocks()} * first.slices() * sizeof(*first.split);
}

index_t tensor_workspace_bytes(int m, int n, int k) {
  return bytes_of_largest + bytes_of_split<true>(m, k) + bytes_of_split<false>(n, k);
}

cudaError_t launch_tensor(factors in, float* c, std::byte* workspace) {
  auto* const largest = reinterpret_cast<float*>(workspace);
  std::byte* const split_a = workspace + bytes_of_largest;
  std::byte* const split_b = split_a + bytes_of_split<true>(in.m, in.k);
  panel<true> a{nullptr, in.k, 0, 0, largest, reinterpret_cast<panel<true>::slice*>(split_a)};
  panel<false> b{
      nullptr, in.n, 0, 0, largest + panel_side, reinterpret_cast<panel<false>::slice*>(split_b)};

  // cudaGetLastError also reports a failure of this call, or of a memset.
  constexpr int shared_bytes = 2 * sizeof(slice_pair);
  cudaFuncSetAttribute(tensor, cudaFuncAttributeMaxDynamicSharedMemorySize, shared_bytes);
  for (int i = 0; i < in.m; i += panel_side) {
    for (int j = 0; j < in.n; j += panel_side) {
      for (int k = 0; k < in.k; k += panel_side) {
        a.values = in.a + index_t{i} * in.k + k;
        b.values = in.b + index_t{k} * in.n + j;
        a.lines = std::min(in.m - i, panel_side);
        b.lines = std::min(in.n - j, panel_side);
        a.depth = b.depth = std::min(in.k - k, panel_side);
        cudaMemsetAsync(largest, 0, bytes_of_largest);
        prepare(a);
        prepare(b);
        tensor<<<a.blocks() * b.blocks(), block_threads, shared_bytes>>>(
            a, b, c + index_t{i} * in.n + j, k > 0);
      }
    }
  }
  return cudaGetLastError();
}

cudaError_t find_tensor_architecture(int* architecture) {
  cudaFuncAttributes attributes{};
  cudaError_t const status = cudaFuncGetAttributes(&attributes, tensor);
  *architecture = attributes.ptxVersion;
  return status;
}

}  // namespace matmul
