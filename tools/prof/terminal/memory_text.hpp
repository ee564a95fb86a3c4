#pragma once

#include "model/profile.hpp"
#include "terminal/page.hpp"

namespace x3d2::prof {

/// A line for the host and one for the GPU, with the largest processes first.
void add_memory_peaks(page& out, std::vector<memory_peak> peaks, bool shows_all);

}  // namespace x3d2::prof
