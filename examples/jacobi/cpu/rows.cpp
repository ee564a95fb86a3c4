// The inner loops. Each is compiled for several instruction sets, and the loader picks the widest
// that the processor has, so one binary is both portable and fast.
#include <algorithm>
#include <cmath>
#include <cstring>

#include "jacobi/cpu/kernels.hpp"

#if defined(__x86_64__) && defined(__GLIBC__) && __has_attribute(target_clones)
#define FOR_EACH_VECTOR_WIDTH __attribute__((target_clones("avx512f", "avx2", "default")))
#else
#define FOR_EACH_VECTOR_WIDTH
#endif

namespace jacobi::cpu {

FOR_EACH_VECTOR_WIDTH void update_cells(double const* above, double const* centre,
                                        double const* below, double* __restrict out,
                                        index_t count) {
  for (index_t i = 0; i < count; ++i) {
    out[i] = average(below[i], above[i], centre[i - 1], centre[i + 1]);
  }
}

// Doubles of 0 or more are ordered as their bits are, and compilers vectorise a maximum of integers
// without -ffast-math.
FOR_EACH_VECTOR_WIDTH std::int64_t update_cells_tracking_change(double const* above,
                                                                double const* centre,
                                                                double const* below,
                                                                double* __restrict out,
                                                                index_t count) {
  std::int64_t largest = 0;
  for (index_t i = 0; i < count; ++i) {
    out[i] = average(below[i], above[i], centre[i - 1], centre[i + 1]);
    double const change = std::fabs(out[i] - centre[i]);
    std::int64_t bits = 0;
    std::memcpy(&bits, &change, sizeof bits);
    largest = bits > largest ? bits : largest;
  }
  return largest;
}

// Clang 14 cannot call a cloned function from another file, hence these two.
void update_row(double const* above, double const* centre, double const* below, double* out,
                index_t count) {
  update_cells(above, centre, below, out, count);
}

double update_row_with_residual(double const* above, double const* centre, double const* below,
                                double* out, index_t count) {
  std::int64_t const bits = update_cells_tracking_change(above, centre, below, out, count);
  double residual = 0;
  std::memcpy(&residual, &bits, sizeof residual);
  return residual;
}

void pack(sample cells, double const* rows, index_t nx, double* packed) {
#pragma omp parallel for if (cells.size() >= cells_worth_threads)
  for (index_t j = 0; j < cells.rows; ++j) {
    double const* row = rows + (cells.first_row + j * cells.stride) * nx;
    for (index_t i = 0; i < cells.columns; ++i) {
      packed[j * cells.columns + i] = row[i * cells.stride];
    }
  }
}

}  // namespace jacobi::cpu
