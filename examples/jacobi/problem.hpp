// Laplace's equation on a[j][i]: the arithmetic that every kernel shares, and the split by rows.
#pragma once

#include "common/arithmetic.hpp"

namespace jacobi {

using examples::ceil_div;
using examples::index_t;

enum class initial_state { edge, random };

EXAMPLES_HOST_DEVICE inline double initial_value(initial_state state, index_t nx, index_t j,
                                                 index_t i) {
  if (state == initial_state::random) return examples::random_unit(j * nx + i);
  return i == 0 ? 1.0 : 0.0;
}

// Kernels agree bit for bit because all of them add in this order. __dmul_rn is never fused with
// the addition that follows it, which would round subnormal numbers differently.
EXAMPLES_HOST_DEVICE inline double average(double below, double above, double left, double right) {
  double const sum = ((below + above) + left) + right;
#ifdef __CUDA_ARCH__
  return __dmul_rn(0.25, sum);
#else
  return 0.25 * sum;
#endif
}

struct row_range {
  index_t first;
  index_t count;

  [[nodiscard]] EXAMPLES_HOST_DEVICE index_t end() const { return first + count; }
};

// The rows that one process holds. A kernel sees a whole grid whose outermost cells are fixed, and
// need not know whether the rows around `updated` are the border or a copy of a neighbour's.
struct slab {
  index_t nx;
  index_t rows;
  index_t origin;     // the number that row 0 has in the whole grid
  row_range updated;  // the inner rows that this process computes
};

// Several iterations at once. A pass can be queued before the residual of the one before it is
// known, so it does nothing if that turns out to be at most `skip_at`.
struct pass {
  static constexpr double never = -1;

  int iterations;
  double skip_at = never;
};

// Every `stride`-th cell of every `stride`-th row of a slab, starting at column 0 of `first_row`.
struct sample {
  index_t first_row;
  index_t rows;
  index_t columns;
  index_t stride;

  [[nodiscard]] EXAMPLES_HOST_DEVICE index_t size() const { return rows * columns; }
};

// The inner rows, dealt out as evenly as they go. Each part needs at least `halo` of them.
struct partition {
  index_t nx;
  index_t ny;
  int parts;
  int halo;

  [[nodiscard]] slab slab_of(int part) const {
    index_t const count = first_inner_row(part + 1) - first_inner_row(part);
    index_t const above = part == 0 ? 1 : halo;
    index_t const below = part == parts - 1 ? 1 : halo;
    return {nx, above + count + below, first_inner_row(part) - above, {above, count}};
  }

  // What a part contributes to a[::stride, ::stride], border rows included.
  [[nodiscard]] sample sample_of(int part, index_t stride) const {
    index_t const first = ceil_div(part == 0 ? 0 : first_inner_row(part), stride);
    index_t const end = ceil_div(part == parts - 1 ? ny : first_inner_row(part + 1), stride);
    return {first * stride - slab_of(part).origin, end - first, ceil_div(nx, stride), stride};
  }

  [[nodiscard]] sample whole_sample(index_t stride) const {
    return {0, ceil_div(ny, stride), ceil_div(nx, stride), stride};
  }

 private:
  [[nodiscard]] index_t first_inner_row(int part) const {
    index_t const spare = (ny - 2) % parts;
    return 1 + (ny - 2) / parts * part + (part < spare ? part : spare);
  }
};

}  // namespace jacobi
