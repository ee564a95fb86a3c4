// A small solver on the library, for call sites, counters and the capture window.
#include <chrono>
#include <string>
#include <thread>

#include <x3d2/nvtx.hpp>

namespace nvtx = x3d2::nvtx;

namespace {

struct io {
  static constexpr char const* name = "io";
};

void rest(int milliseconds) {
  std::this_thread::sleep_for(std::chrono::milliseconds{milliseconds});
}

}  // namespace

int main() {
  nvtx::scoped_range const solve{"solve"};
  nvtx::async_range const request{"request"};
  {
    nvtx::scoped_range const warm_up{"warm_up"};
    rest(300);
  }
  for (int iteration = 1; iteration <= 10; ++iteration) {
    nvtx::scoped_range const step{"step"};
    nvtx::scoped_range_in<io> const write{"write", nvtx::payload{1000}};
    nvtx::counter("residual", 1.0 / iteration);
    rest(2);
  }
  nvtx::mark("converged");
}
