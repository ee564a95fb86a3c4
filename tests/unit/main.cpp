#include "support.hpp"

#include <cstddef>

namespace {
thread_local long allocations = 0;
}

long allocations_made() { return allocations; }

extern "C" {
void* __real_malloc(std::size_t);
void* __real_calloc(std::size_t, std::size_t);
void* __real_realloc(void*, std::size_t);
void* __wrap_malloc(std::size_t size) { return ++allocations, __real_malloc(size); }
void* __wrap_calloc(std::size_t count, std::size_t size) {
  return ++allocations, __real_calloc(count, size);
}
void* __wrap_realloc(void* old, std::size_t size) {
  return ++allocations, __real_realloc(old, size);
}
}

int main(int argc, char** argv) {
  for (char const* name : {"X3D2_NVTX", "X3D2_NVTX_FILTER", "X3D2_NVTX_CAPTURE"}) unsetenv(name);
  ::testing::InitGoogleTest(&argc, argv);
  GTEST_FLAG_SET(death_test_style, "threadsafe");  // a new program, not a copy of this one
  return RUN_ALL_TESTS();
}
