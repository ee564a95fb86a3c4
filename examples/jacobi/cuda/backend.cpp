#include "jacobi/cuda/backend.hpp"

#include <vector>

#include "common/cuda.hpp"
#include "jacobi/cuda/kernels.hpp"

namespace jacobi::cuda {
namespace {

using examples::allocate_on_device;
using examples::check;
using examples::device_array;

constexpr auto bytes_of = examples::bytes_of<double>;

host_array allocate_pinned(index_t count) {
  void* memory = nullptr;
  check(cudaMallocHost(&memory, bytes_of(count)), "allocate pinned host memory");
  return {static_cast<double*>(memory), [](double* values) { cudaFreeHost(values); }};
}

// Its work does not wait for the default stream's.
auto make_side_stream() {
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "create a stream");
  return std::unique_ptr<CUstream_st, cudaError_t (*)(cudaStream_t)>{stream, cudaStreamDestroy};
}

// Residuals on their way to the host. Each has a place in pinned memory, and an event that tells
// when it has arrived, so that the host can wait for one kernel while later ones keep the GPU busy.
class residual_queue {
 public:
  residual_queue() {
    for (int n = 0; n < size; ++n)
      arrivals_.push_back(examples::make_event(cudaEventDisableTiming));
  }

  // `send` queues work on the default stream that writes the residual to the place it is given.
  template <class Send>
  void push(Send send) {
    std::size_t const place = pushed_++ % size;
    send(&values_[place]);
    check(cudaEventRecord(arrivals_[place].get()), "record an event");
  }

  double pop() {
    std::size_t const place = popped_++ % size;
    check(cudaEventSynchronize(arrivals_[place].get()), "finish a kernel");
    return values_[place];
  }

 private:
  static constexpr int size = longest_queue;

  host_array values_ = allocate_pinned(size);
  std::vector<examples::event> arrivals_;
  std::size_t pushed_ = 0;
  std::size_t popped_ = 0;
};

class cuda_backend final : public backend {
 public:
  cuda_backend(slab const& mine, sample const& packed)
      : grid_{mine, ceil_div(mine.nx, 4) * 4},
        current_{allocate_on_device<double>(grid_.rows * grid_.pitch)},
        next_{allocate_on_device<double>(grid_.rows * grid_.pitch)},
        packed_{allocate_on_device<double>(packed.size())} {}

  [[nodiscard]] char const* name() const override { return "cuda"; }
  [[nodiscard]] std::string hardware() const override { return examples::gpu_name(); }

  void fill(initial_state state) override {
    check(launch_fill(grid_, state, current_.get()), "launch fill");
    check(launch_fill(grid_, state, next_.get()), "launch fill");
    check(cudaMemsetAsync(residuals_.get(), 0, sizeof(residuals)), "clear the residuals");
  }

  void sweep(row_range rows) override {
    queue_.push([&](double* on_host) {
      double* const rising = &residuals_.get()->rising;
      check(launch_sweep(part(rows), current_.get(), next_.get(), rising), "launch sweep");
      check(cudaMemcpyAsync(on_host, rising, sizeof(double), cudaMemcpyDeviceToHost),
            "copy the residual");
      check(cudaMemsetAsync(rising, 0, sizeof(double)), "clear the residual");
    });
  }

  void blocked_pass(row_range rows, pass order) override {
    queue_.push([&](double* on_host) {
      check(launch_blocked_pass(part(rows), current_.get(), next_.get(), order, residuals_.get(),
                                on_host, multiprocessors_),
            "launch blocked_pass");
    });
  }

  double take_residual() override { return queue_.pop(); }

  void copy_back() override {
    check(launch_copy_back(grid_, next_.get(), current_.get()), "launch copy_back");
  }

  void swap() override { current_.swap(next_); }

  void plain_copy() override {
    check(cudaMemcpyAsync(next_.get(), current_.get(), bytes_of(grid_.rows * grid_.pitch),
                          cudaMemcpyDeviceToDevice),
          "copy the grid");
  }

  void wait() override { check(cudaStreamSynchronize(nullptr), "finish the work on the GPU"); }

  host_array allocate_on_host(index_t count) override { return allocate_pinned(count); }

  void read_rows(row_range rows, double* host) override {
    copy_rows(host, grid_.nx, current_.get() + rows.first * grid_.pitch, grid_.pitch, rows.count);
  }

  void write_rows(row_range rows, double const* host) override {
    copy_rows(current_.get() + rows.first * grid_.pitch, grid_.pitch, host, grid_.nx, rows.count);
  }

  void pack(sample cells) override {
    check(launch_pack(grid_, current_.get(), cells, packed_.get()), "launch pack");
  }

  void read_packed(index_t count, double* host) override {
    check(cudaMemcpy(host, packed_.get(), bytes_of(count), cudaMemcpyDeviceToHost),
          "copy a snapshot from the GPU");
  }

  [[nodiscard]] double const* packed() const override { return packed_.get(); }

 private:
  [[nodiscard]] pitched_slab part(row_range rows) const {
    pitched_slab some = grid_;
    some.updated = rows;
    return some;
  }

  void copy_rows(double* to, index_t to_pitch, double const* from, index_t from_pitch,
                 index_t rows) const {
    constexpr std::size_t widest_2d_copy = 0x7fffffff;
    std::size_t const width = bytes_of(grid_.nx);
    if (bytes_of(grid_.pitch) <= widest_2d_copy) {
      check(cudaMemcpy2DAsync(to, bytes_of(to_pitch), from, bytes_of(from_pitch), width,
                              static_cast<std::size_t>(rows), cudaMemcpyDefault, copies_.get()),
            "copy rows");
    } else {
      for (index_t j = 0; j < rows; ++j) {
        check(cudaMemcpyAsync(to + j * to_pitch, from + j * from_pitch, width, cudaMemcpyDefault,
                              copies_.get()),
              "copy a row");
      }
    }
    check(cudaStreamSynchronize(copies_.get()), "finish copying rows");
  }

  pitched_slab grid_;
  device_array<double> current_;
  device_array<double> next_;
  device_array<double> packed_;
  device_array<residuals> residuals_ = allocate_on_device<residuals>(1);
  residual_queue queue_;
  decltype(make_side_stream()) copies_ = make_side_stream();
  int multiprocessors_ = examples::gpu_attribute(cudaDevAttrMultiProcessorCount);
};

}  // namespace

std::string try_start(int local_rank, bool print_warnings) {
  if (print_warnings && is_debug_build()) examples::warn_of_debug_device_code("jacobi");
  if (std::string obstacle = examples::try_select_gpu(local_rank); !obstacle.empty()) {
    return obstacle;
  }
  cudaError_t status = load_sweep_kernels();
  if (status == cudaSuccess) status = load_blocked_kernel();
  return status == cudaSuccess ? "" : cudaGetErrorString(status);
}

std::unique_ptr<backend> make_backend(slab const& mine, sample const& packed, double bytes_needed) {
  examples::require_device_memory(bytes_needed);
  return std::make_unique<cuda_backend>(mine, packed);
}

}  // namespace jacobi::cuda
