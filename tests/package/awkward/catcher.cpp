// Not instrumented, and not position-independent.
#include <x3d2/nvtx.hpp>

void thrower();

int main() {
  void (*const volatile by_address)() = thrower;
  try {
    by_address();
  } catch (int) {
    x3d2::nvtx::mark("caught");
  }
}
