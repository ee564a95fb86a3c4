#pragma once

#include "jacobi/io/output_file.hpp"
#include "jacobi/problem.hpp"

namespace jacobi {

// A NumPy .npy file is this header and then its values, row by row.
void write_npy_header(output_file& file, sample const& shape);
void write_npy_values(output_file& file, double const* values, index_t count);

constexpr bool built_with_png = JACOBI_HAS_PNG;

// A PNG with a pixel for each value: black at 0, through violet, red and yellow, to white at 1.
void write_heat_map(output_file& file, sample const& shape, double const* values);

}  // namespace jacobi
