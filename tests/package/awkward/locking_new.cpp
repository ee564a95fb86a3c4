// An instrumented operator new that annotates with its lock held, under the spy.
#include <x3d2/nvtx.hpp>
#include <x3d2/nvtx/testing.hpp>

#include <nvtx3/nvToolsExt.h>

#include <cstdlib>
#include <iostream>
#include <mutex>

static std::mutex pool_lock;

static void* take_from_the_pool(std::size_t size) {
  X3D2_NVTX_RANGE("a name too long for a small string");
  nvtxMarkA("a raw name too long for a small string");
  return std::malloc(size);
}

void* operator new(std::size_t size) {
  std::lock_guard const guard{pool_lock};
  return take_from_the_pool(size);
}
void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t) noexcept { std::free(memory); }

int main() {
  x3d2::nvtx::testing::spy const spy;
  ::operator delete(::operator new(1));
  std::cout << spy.count("a name too long for a small string")
            << spy.count("a raw name too long for a small string")
            << spy.count("take_from_the_pool(unsigned long)", "functions") << spy.balanced();
}
