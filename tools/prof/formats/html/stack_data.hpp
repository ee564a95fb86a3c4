#pragma once

#include "formats/json_text.hpp"
#include "model/samples.hpp"

namespace x3d2::prof::html {

/// Writes the tree of ranges and functions, and each thread's time; or nothing without samples.
void write_stacks(json_writer& out, cpu_samples const& samples);

}  // namespace x3d2::prof::html
