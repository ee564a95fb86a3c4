// reloading_host PLUGIN TIMES: loads, calls and unloads a plugin, from two threads in turn. Prints
// by how many KiB that grew the process after the first hundred times. It is annotated if X3D2_NVTX
// is.
#include <x3d2/nvtx.hpp>

#include <dlfcn.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <thread>

namespace {

long resident_kib() {
  long pages = 0;
  std::ifstream{"/proc/self/statm"} >> pages >> pages;
  return pages * sysconf(_SC_PAGESIZE) / 1024;
}

}  // namespace

int main(int /*argc*/, char** argv) {
  X3D2_NVTX_MARK("first");
  long warm = 0;
  for (int round = 0; round < std::atoi(argv[2]); ++round) {
    if (round == 100) warm = resident_kib();
    void* const plugin = dlopen(argv[1], RTLD_NOW);
    auto* const step = reinterpret_cast<void (*)()>(dlsym(plugin, "step"));
    step();
    if (round % 8 == 0) std::thread{step}.join();
    dlclose(plugin);
    if (dlopen(argv[1], RTLD_NOW | RTLD_NOLOAD) != nullptr) return std::puts("still loaded"), 1;
  }
  X3D2_NVTX_RANGE("last", x3d2::nvtx::bytes{4096});
  std::printf("%ld\n", resident_kib() - warm);
}
