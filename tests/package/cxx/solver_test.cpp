#include <x3d2/nvtx/testing.hpp>

#include <iostream>

void solve();

int main() {
  if (auto const outcome = x3d2::nvtx::testing::spy::available(); !outcome) {
    std::cout << outcome;
    return 1;
  }
  x3d2::nvtx::testing::spy const spy;
  solve();
  std::cout << spy.count("solve") << ' ' << spy.balanced();
}
