#include <x3d2/nvtx.hpp>

extern "C" void cxx_part() {
  x3d2::nvtx::pop();
  X3D2_NVTX_RANGE("step");
  x3d2::nvtx::set_enabled(false);
}
