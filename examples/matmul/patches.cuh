#pragma once

namespace matmul {

// This block's column and row among `down` x `across` blocks. Blocks that run together cover a
// patch eight blocks high, and so share A and B in the L2 cache.
__device__ inline int2 place_in_patches(int down, int across) {
  constexpr int patch = 8;
  int const first = blockIdx.x / (patch * across) * patch;
  int const place = blockIdx.x % (patch * across);
  int const height = min(patch, down - first);
  return {place / height, first + place % height};
}

}  // namespace matmul
