// One matrix product four ways, from the definition to the vendor's library. The kernels are in
// simple.cu and tuned.cu, and the ranges in experiment.cpp.
#include <fmt/core.h>

#include "common/cuda.hpp"
#include "common/messages.hpp"
#include "matmul/experiment.hpp"
#include "matmul/options.hpp"

namespace matmul {
namespace {

using examples::print_line;

void run(options const& chosen) {
  if (is_debug_build()) examples::warn_of_debug_device_code("matmul");
  if (std::string const obstacle = examples::try_select_gpu(0); !obstacle.empty()) {
    throw std::runtime_error{fmt::format("no GPU: {}", obstacle)};
  }
  if (!chosen.json) {
    print_line(fmt::format("C = A B with M = {}, N = {}, K = {} on {}", chosen.m, chosen.n,
                           chosen.k, examples::gpu_name()));
  }

  experiment product{chosen};
  for (kernel const which : chosen.kernels) {
    double const seconds = product.seconds_for(which, chosen.repeat);
    double const error = product.check_latest(which);
    double const tflops = 2e-12 * chosen.m * chosen.n * chosen.k / seconds;
    if (chosen.json) {
      print_line(
          fmt::format(R"({{"kernel": "{}", "seconds": {}, "tflops": {}, "relative_error": {}}})",
                      name_of(which), seconds, tflops, error));
    } else {
      print_line(fmt::format("{:6} {:10.3f} ms {:7.2f} TFLOP/s   relative error {:.1e}",
                             name_of(which), seconds * 1e3, tflops, error));
    }
  }
}

}  // namespace
}  // namespace matmul

int main(int argc, char** argv) {
  try {
    if (auto const chosen = matmul::parse_options(argc, argv)) matmul::run(*chosen);
    return 0;
  } catch (examples::usage_error const& error) {
    examples::say("matmul", error.what());
    return 2;
  } catch (std::exception const& error) {
    examples::say("matmul", error.what());
    return 1;
  }
}
