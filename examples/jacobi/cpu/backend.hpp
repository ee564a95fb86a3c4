#pragma once

#include <memory>

#include "jacobi/backend.hpp"

namespace jacobi::cpu {

constexpr int deepest_pass = 25;  // divides the 100 iterations between printed residuals

std::unique_ptr<backend> make_backend(slab const& mine, sample const& packed);

}  // namespace jacobi::cpu
