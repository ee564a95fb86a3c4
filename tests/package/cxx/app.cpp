#include <x3d2/nvtx/status.hpp>

#include <cstdio>

void solve();

int main() {
  solve();
  std::puts(x3d2::nvtx::to_string(x3d2::nvtx::status()));
}
