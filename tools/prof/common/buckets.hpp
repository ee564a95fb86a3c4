// The histogram's buckets. Stored profiles depend on this numbering, so it can never change.
#pragma once

#include <cstdint>

namespace x3d2::prof::buckets {

/// Each power of two is cut in 32, so a bucket's middle is within 1.6 % of all that it holds.
inline constexpr unsigned per_row = 32;
inline constexpr unsigned rows = 60;
inline constexpr unsigned count = rows * per_row;

constexpr unsigned index_of(std::uint64_t ns) noexcept {
  auto const shift = static_cast<unsigned>(58 - __builtin_clzll(ns | per_row));
  return shift * per_row + static_cast<unsigned>(ns >> shift);
}

constexpr double middle_of(unsigned index) noexcept {
  unsigned const shift = index < per_row ? 0 : index / per_row - 1;
  std::uint64_t const lowest = std::uint64_t{index - shift * per_row} << shift;
  return static_cast<double>(lowest) + static_cast<double>((std::uint64_t{1} << shift) - 1) / 2;
}

static_assert(index_of(0) == 0 && index_of(63) == 63 && index_of(65) == 64 && index_of(66) == 65);
static_assert(index_of(UINT64_MAX) == count - 1 && middle_of(64) == 64.5);

}  // namespace x3d2::prof::buckets
