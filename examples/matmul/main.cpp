// One matrix product five ways, from the definition to the vendor's library. The kernels are in
// simple.cu, tuned.cu and tensor.cu, and the ranges in experiment.cpp.
#include <fmt/core.h>

#include "common/cuda.hpp"
#include "common/messages.hpp"
#include "matmul/experiment.hpp"
#include "matmul/options.hpp"

namespace matmul {
namespace {

using examples::print_line;

void leave_out_tensor_on_an_old_gpu(std::vector<kernel>& kernels) {
  auto const tensor = std::find(kernels.begin(), kernels.end(), kernel::tensor);
  if (tensor == kernels.end()) return;
  int architecture = 0;
  examples::check(find_tensor_architecture(&architecture), "load the kernels");
  if (architecture >= 80) return;
  std::string const obstacle = fmt::format(
      "tensor needs a GPU and a build for sm_80 or later, but the code for this GPU is sm_{}",
      architecture);
  if (kernels.size() == 1) throw std::runtime_error{obstacle};
  examples::say("matmul", obstacle + "; running the other kernels");
  kernels.erase(tensor);
}

void run(options chosen) {
  if (is_debug_build()) examples::warn_of_debug_device_code("matmul");
  if (std::string const obstacle = examples::try_select_gpu(0); !obstacle.empty()) {
    throw std::runtime_error{fmt::format("no GPU: {}", obstacle)};
  }
  leave_out_tensor_on_an_old_gpu(chosen.kernels);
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
