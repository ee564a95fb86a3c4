#pragma once

namespace jacobi::cuda {

// Four warps of five iterations, each of which takes up to 42 of a thread's 255 registers. Twenty
// also divides the 100 iterations between printed residuals.
constexpr int deepest_pass = 20;

}  // namespace jacobi::cuda
