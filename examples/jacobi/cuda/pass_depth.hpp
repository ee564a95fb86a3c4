#pragma once

namespace jacobi::cuda {

// Each iteration of a pass takes 16 of a thread's 255 registers. Ten also divides the 100
// iterations between printed residuals.
constexpr int deepest_pass = 10;

}  // namespace jacobi::cuda
