// Every kind of annotation, around 300 entries of `loop1` whose payload is their number.
#include <x3d2/nvtx.hpp>
#include <x3d2/nvtx/format.hpp>

#include <cstdio>
#include <thread>
#include <utility>

namespace nvtx = x3d2::nvtx;

struct io {
  static constexpr char const* name = "io";
};

int main() {
  std::printf("%s\n", nvtx::to_string(nvtx::status()));
  nvtx::async_range request{nvtx::domain{"plugin"}, "request"};
  std::thread{[moved = std::move(request)] { X3D2_NVTX_RANGE("worker"); }}.join();

  for (int entry = 1; entry <= 300; ++entry) {
    nvtx::scoped_range loop{"loop1", nvtx::payload{entry}};
    X3D2_NVTX_RANGE_FMT("parity {}", entry % 2);
    nvtx::push<io>("write");
    nvtx::counter("residual", 1.0 / entry);
    nvtx::pop<io>();
  }
  nvtx::mark("converged");
  std::puts("finished");
}
