#pragma once

#include "jacobi/problem.hpp"

namespace jacobi::cpu {

// Below this many cells, waking other threads costs more than they save.
constexpr index_t cells_worth_threads = 1 << 16;

// One iteration of `count` cells of a row. Reads centre[-1] to centre[count].
void update_row(double const* above, double const* centre, double const* below, double* out,
                index_t count);
// The same, returning the largest change.
double update_row_with_residual(double const* above, double const* centre, double const* below,
                                double* out, index_t count);

double blocked_pass(slab const& grid, double const* current, double* next, int iterations);

void pack(sample cells, double const* rows, index_t nx, double* packed);

}  // namespace jacobi::cpu
