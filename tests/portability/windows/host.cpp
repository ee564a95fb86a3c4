// Loads a C plugin before its own first annotation, and then again. Prints the status, and fails if
// an annotation changes the last error or its call site is not remembered.
#include <x3d2/nvtx.hpp>

#include <windows.h>

#include <cerrno>
#include <cstdio>

namespace nvtx = x3d2::nvtx;

int main() {
  for (int round = 0; round < 2; ++round) {
    HMODULE const plugin = LoadLibraryA("plugin.dll");
    reinterpret_cast<void (*)()>(GetProcAddress(plugin, "leave_a_range_open"))();
    FreeLibrary(plugin);
    SetLastError(ERROR_BAD_LENGTH);
    errno = EDOM;
    nvtx::name_thread("main");
    { X3D2_NVTX_QUALIFIED_FUNC_RANGE(); }
    nvtx::pop_named("left open");
    if (GetLastError() != ERROR_BAD_LENGTH || errno != EDOM) return 1;
  }
  nvtx::label const literal{"last"};
  nvtx::mark(literal);
  bool const known =
      nvtx::detail::direct_sites.find(nvtx::detail::key_of(nullptr, literal.text_, literal.site_));
  std::puts(nvtx::to_string(nvtx::status()));
  return known == (nvtx::status() == nvtx::state::active) ? 0 : 2;
}
