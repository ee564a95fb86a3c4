#pragma once

#include <memory>
#include <string>

#include "jacobi/backend.hpp"
#include "jacobi/cuda/pass_depth.hpp"

namespace jacobi::cuda {

// Takes a GPU by local rank; ranks share when there are too few. Returns what stands in the way,
// or nothing.
std::string try_start(int local_rank, bool print_warnings);

std::unique_ptr<backend> make_backend(slab const& mine, sample const& packed, double bytes_needed);

}  // namespace jacobi::cuda
