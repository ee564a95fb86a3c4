#include <x3d2/nvtx.hpp>

void solve() { X3D2_NVTX_FUNC_RANGE(); }
