#include "matmul/experiment.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <x3d2/nvtx.hpp>

namespace matmul {
namespace {

namespace nvtx = x3d2::nvtx;
using examples::allocate_on_device;
using examples::bytes_of;
using examples::check;
using examples::make_event;

struct domain {
  static constexpr char const* name = "matmul";
};
using range = nvtx::scoped_range_in<domain>;

void check(cublasStatus_t status, char const* action) {
  if (status == CUBLAS_STATUS_SUCCESS) return;
  throw std::runtime_error{fmt::format("cannot {}: {}", action, cublasGetStatusString(status))};
}

template <class T>
std::vector<T> download(T const* matrix, index_t count) {
  std::vector<T> values(static_cast<std::size_t>(count));
  range copy{"copy_to_host", nvtx::bytes{bytes_of<T>(count)}};
  check(cudaMemcpy(values.data(), matrix, bytes_of<T>(count), cudaMemcpyDeviceToHost),
        "copy a product from the GPU");
  return values;
}

}  // namespace

experiment::experiment(options const& chosen) {
  range set_up{"setup"};
  index_t const a_size = index_t{chosen.m} * chosen.k;
  index_t const b_size = index_t{chosen.k} * chosen.n;
  index_t const c_size = index_t{chosen.m} * chosen.n;
  double const product_bytes = static_cast<double>(c_size) * (sizeof(float) + sizeof(double));
  double const factor_bytes = static_cast<double>(a_size + b_size) * sizeof(float);
  index_t const workspace_bytes =
      chosen.has(kernel::tensor) ? tensor_workspace_bytes(chosen.m, chosen.n, chosen.k) : 0;
  examples::require_device_memory(factor_bytes + product_bytes +
                                  static_cast<double>(workspace_bytes));
  examples::require_host_memory(std::max(factor_bytes, product_bytes));

  a_ = allocate_on_device<float>(a_size);
  b_ = allocate_on_device<float>(b_size);
  c_ = allocate_on_device<float>(c_size);
  workspace_ = allocate_on_device<std::byte>(workspace_bytes);
  in_ = {a_.get(), b_.get(), chosen.m, chosen.n, chosen.k};
  upload_random(a_.get(), a_size, 0);
  upload_random(b_.get(), b_size, a_size);

  if (chosen.has(kernel::cublas)) {
    cublasHandle_t handle = nullptr;
    check(cublasCreate(&handle), "start cuBLAS");  // its default mode is plain FP32, not TF32
    cublas_.reset(handle);
  }

  auto const exact = allocate_on_device<double>(c_size);
  range in_double{"double_precision"};
  check(launch_in_double_precision(in_, exact.get()), "launch the product in double precision");
  check(cudaDeviceSynchronize(), "compute the product in double precision");
  in_double.end();
  exact_ = download(exact.get(), c_size);
}

void experiment::upload_random(float* matrix, index_t count, index_t first_number) {
  std::vector<float> values(static_cast<std::size_t>(count));
  for (float& value : values) {
    value = static_cast<float>(2 * examples::random_unit(first_number++) - 1);
  }
  range copy{"copy_to_device", nvtx::bytes{bytes_of<float>(count)}};
  check(cudaMemcpy(matrix, values.data(), bytes_of<float>(count), cudaMemcpyHostToDevice),
        "copy a matrix to the GPU");
}

void experiment::launch(kernel which) {
  float const one = 1;
  float const zero = 0;
  switch (which) {
    case kernel::naive:
      return check(launch_naive(in_, c_.get()), "launch naive");
    case kernel::tiled:
      return check(launch_tiled(in_, c_.get()), "launch tiled");
    case kernel::tuned:
      return check(launch_tuned(in_, c_.get(), multiprocessors_), "launch tuned");
    case kernel::tensor:
      return check(launch_tensor(in_, c_.get(), workspace_.get()), "launch tensor");
    case kernel::cublas:  // column-major, so it is asked for the transpose: B' A'
      return check(cublasSgemm(cublas_.get(), CUBLAS_OP_N, CUBLAS_OP_N, in_.n, in_.m, in_.k, &one,
                               in_.b, in_.n, in_.a, in_.k, &zero, c_.get(), in_.n),
                   "launch cublas");
  }
}

double experiment::seconds_for(kernel which, int repeat) {
  auto const start = make_event();
  auto const stop = make_event();
  auto const run_as = [&](char const* name) {
    constexpr int nan_byte = 0xff;  // so that a result that is never written shows
    check(cudaMemset(c_.get(), nan_byte, exact_.size() * sizeof(float)), "poison the product");
    range run{name, nvtx::flops{2.0 * in_.m * in_.n * in_.k}};
    check(cudaEventRecord(start.get()), "record an event");
    launch(which);
    check(cudaEventRecord(stop.get()), "record an event");
    check(cudaEventSynchronize(stop.get()), "run the kernel");
    float milliseconds = 0;
    check(cudaEventElapsedTime(&milliseconds, start.get(), stop.get()), "read the time");
    return milliseconds / 1e3;
  };

  run_as("warm_up");
  std::vector<double> times(static_cast<std::size_t>(repeat));
  for (double& time : times) time = run_as(name_of(which));
  std::sort(times.begin(), times.end());
  return (times[(times.size() - 1) / 2] + times[times.size() / 2]) / 2;
}

double experiment::check_latest(kernel which) {
  range checking{"check"};
  std::vector<float> const found = download(c_.get(), index_t{in_.m} * in_.n);
  double largest_error = 0;
  double largest_value = 0;
  for (std::size_t n = 0; n < found.size(); ++n) {
    if (std::isnan(found[n])) {
      throw std::runtime_error{fmt::format("{} left value {} of C unwritten", name_of(which), n)};
    }
    largest_error = std::max(largest_error, std::abs(found[n] - exact_[n]));
    largest_value = std::max(largest_value, std::abs(exact_[n]));
  }

  // Roundings add up like a random walk. In a tiny C every sum may happen to cancel, so the scale
  // is never less than a typical sum of k products.
  double const root_k = std::sqrt(in_.k);
  double const scale = std::max(largest_value, root_k / 3);
  double const allowed = 4 * std::numeric_limits<float>::epsilon() * root_k * scale;
  if (largest_error > allowed) {
    throw std::runtime_error{fmt::format("{} is wrong by {:.2e}, where FP32 explains {:.2e}",
                                         name_of(which), largest_error, allowed)};
  }
  return largest_error / largest_value;
}

}  // namespace matmul
