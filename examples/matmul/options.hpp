#pragma once

#include <algorithm>
#include <optional>
#include <vector>

namespace matmul {

enum class kernel { naive, tiled, tuned, tensor, cublas };

constexpr char const* name_of(kernel which) {
  constexpr char const* names[] = {"naive", "tiled", "tuned", "tensor", "cublas"};
  return names[static_cast<int>(which)];
}

struct options {
  int m = 4096;
  int n = 4096;
  int k = 4096;
  std::vector<kernel> kernels;
  int repeat = 5;
  bool json = false;

  [[nodiscard]] bool has(kernel which) const {
    return std::find(kernels.begin(), kernels.end(), which) != kernels.end();
  }
};

// Returns nothing after --help. Throws examples::usage_error.
std::optional<options> parse_options(int argc, char** argv);

}  // namespace matmul
