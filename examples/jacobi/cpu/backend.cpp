#include "jacobi/cpu/backend.hpp"

#include <algorithm>
#include <queue>

#include "jacobi/cpu/kernels.hpp"

namespace jacobi::cpu {
namespace {

// Left untouched, so that each page lands beside the thread that first writes it.
host_array allocate(index_t count) {
  return {new double[static_cast<std::size_t>(count)], [](double* values) { delete[] values; }};
}

class cpu_backend final : public backend {
 public:
  cpu_backend(slab const& mine, sample const& packed)
      : grid_{mine},
        threaded_{mine.rows * mine.nx >= cells_worth_threads},
        current_{allocate(mine.rows * mine.nx)},
        next_{allocate(mine.rows * mine.nx)},
        packed_{allocate(packed.size())} {}

  [[nodiscard]] char const* name() const override { return "cpu"; }

  [[nodiscard]] std::string hardware() const override {
    int threads = 0;
#pragma omp parallel reduction(+ : threads) if (threaded_)
    ++threads;
    return std::to_string(threads) + (threads == 1 ? " thread" : " threads");
  }

  void fill(initial_state state) override {
#pragma omp parallel for if (threaded_)
    for (index_t j = 0; j < grid_.rows; ++j) {
      for (index_t i = 0; i < grid_.nx; ++i) {
        current(j)[i] = next(j)[i] = initial_value(state, grid_.nx, grid_.origin + j, i);
      }
    }
  }

  void sweep(row_range rows) override {
    double residual = 0;
#pragma omp parallel for reduction(max : residual) if (threaded_ && rows.count > 1)
    for (index_t j = rows.first; j < rows.end(); ++j) {
      double const change = update_row_with_residual(current(j - 1) + 1, current(j) + 1,
                                                     current(j + 1) + 1, next(j) + 1, grid_.nx - 2);
      residual = std::max(residual, change);
    }
    residuals_.push(residual);
  }

  void blocked_pass(row_range rows, pass order) override {
    if (latest_of_a_pass_ > order.skip_at) {
      slab part = grid_;
      part.updated = rows;
      latest_of_a_pass_ = cpu::blocked_pass(part, current_.get(), next_.get(), order.iterations);
    }
    residuals_.push(latest_of_a_pass_);
  }

  double take_residual() override {
    double const oldest = residuals_.front();
    residuals_.pop();
    return oldest;
  }

  void copy_back() override { copy_rows(grid_.updated, next_.get(), current_.get()); }
  void swap() override { current_.swap(next_); }
  void plain_copy() override { copy_rows({0, grid_.rows}, current_.get(), next_.get()); }
  void wait() override {}

  host_array allocate_on_host(index_t count) override { return allocate(count); }

  void read_rows(row_range rows, double* host) override {
    std::copy_n(current(rows.first), rows.count * grid_.nx, host);
  }

  void write_rows(row_range rows, double const* host) override {
    std::copy_n(host, rows.count * grid_.nx, current(rows.first));
  }

  void pack(sample cells) override { cpu::pack(cells, current_.get(), grid_.nx, packed_.get()); }

  void read_packed(index_t count, double* host) override {
    std::copy_n(packed_.get(), count, host);
  }

  [[nodiscard]] double const* packed() const override { return packed_.get(); }

 private:
  double* current(index_t j) { return current_.get() + j * grid_.nx; }
  double* next(index_t j) { return next_.get() + j * grid_.nx; }

  void copy_rows(row_range rows, double const* from, double* to) const {
#pragma omp parallel for if (threaded_)
    for (index_t j = rows.first; j < rows.end(); ++j) {
      std::copy_n(from + j * grid_.nx, grid_.nx, to + j * grid_.nx);
    }
  }

  slab grid_;
  [[maybe_unused]] bool threaded_;
  host_array current_;
  host_array next_;
  host_array packed_;
  std::queue<double> residuals_;
  double latest_of_a_pass_ = 0;
};

}  // namespace

std::unique_ptr<backend> make_backend(slab const& mine, sample const& packed) {
  return std::make_unique<cpu_backend>(mine, packed);
}

}  // namespace jacobi::cpu
