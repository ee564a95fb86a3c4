#pragma once

#include <cstdint>

#ifdef __CUDACC__
#define EXAMPLES_HOST_DEVICE __host__ __device__
#else
#define EXAMPLES_HOST_DEVICE
#endif

namespace examples {

// Grids and matrices may hold more than 2^31 values.
using index_t = std::int64_t;

EXAMPLES_HOST_DEVICE constexpr index_t ceil_div(index_t a, index_t b) { return (a + b - 1) / b; }

// The n-th output of SplitMix64, scaled to [0, 1). Having no state, it gives the same data on any
// processor, thread or rank.
EXAMPLES_HOST_DEVICE constexpr double random_unit(index_t n) {
  std::uint64_t bits = static_cast<std::uint64_t>(n + 1) * 0x9e3779b97f4a7c15U;
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9U;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111ebU;
  return static_cast<double>((bits ^ (bits >> 31)) >> 11) * 0x1p-53;
}

}  // namespace examples
