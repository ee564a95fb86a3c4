#pragma once

#include <cublas_v2.h>

#include <memory>
#include <vector>

#include "common/cuda.hpp"
#include "matmul/kernels.hpp"
#include "matmul/options.hpp"

namespace matmul {

// Random A and B on the GPU, their product in double precision, and the means to time and check a
// kernel against it. Every step is a range in the domain `matmul`.
class experiment {
 public:
  explicit experiment(options const& chosen);

  // The median time on the GPU, after one run to warm up.
  double seconds_for(kernel which, int repeat);
  // The largest error in the latest product, over its largest value. Throws if that is more than
  // FP32 explains, or if a value was never written.
  double check_latest(kernel which);

 private:
  void upload_random(float* matrix, index_t count, index_t first_number);
  void launch(kernel which);

  factors in_{};
  examples::device_array<float> a_{nullptr, nullptr};
  examples::device_array<float> b_{nullptr, nullptr};
  examples::device_array<float> c_{nullptr, nullptr};
  examples::device_array<std::byte> workspace_{nullptr, nullptr};
  int multiprocessors_ = examples::gpu_attribute(cudaDevAttrMultiProcessorCount);
  std::vector<double> exact_;
  std::unique_ptr<cublasContext, decltype(&cublasDestroy)> cublas_{nullptr, cublasDestroy};
};

}  // namespace matmul
