// What release 1.1.0 added to <x3d2/nvtx/testing.hpp>.
#include <x3d2/nvtx/testing.hpp>

#include <x3d2/nvtx.hpp>

namespace nvtx = x3d2::nvtx;
using namespace nvtx::testing;

int main() {
  event const whole{event_kind::mark,    "name",     "",      {}, 1, true, {}, 2, {}, 3, "file", 4,
                    payload_unit::flops, "category", "thread"};
  range const closed{whole, 0, {}, true};
  if (closed.thread_name != "thread" || event{}.unit != payload_unit::none) return 1;

  spy seen;
  nvtx::name_thread("main");
  nvtx::mark(nvtx::domain{"io"}, "read", nvtx::bytes{1}, nvtx::category{2, "disk"});
  nvtx::mark("user@host");
  if (!seen.saw("read@io", X3D2_NVTX) || seen.count("user\\@host") != X3D2_NVTX) return 2;
  if (X3D2_NVTX == 0) return seen.thread_names().empty() ? 0 : 3;

  event const read = seen.events()[0];
  auto const thread_names = &spy::thread_names;
  if ((seen.*thread_names)() != std::vector<std::string>{read.thread_name}) return 4;
  return read.unit == payload_unit::bytes && read.category_name == "disk" ? 0 : 5;
}
