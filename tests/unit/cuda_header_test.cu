// The header under nvcc, beside CUB. The kernel only has to compile, so no GPU is needed; and the
// spy is used without GoogleTest.
#include <cub/device/device_reduce.cuh>

#include <x3d2/nvtx.hpp>
#include <x3d2/nvtx/fields.hpp>
#include <x3d2/nvtx/format.hpp>
#include <x3d2/nvtx/testing.hpp>

#include <cub/device/device_scan.cuh>

#include <iostream>
#include <string>

template <class Number>
__host__ __device__ Number twice(Number value) {
  Number const only_for_the_name = value + 1;
  X3D2_NVTX_FUNC_RANGE(x3d2::nvtx::field{"value", value});
  X3D2_NVTX_MARK(std::to_string(value));
  X3D2_NVTX_RANGE(std::to_string(only_for_the_name));
  X3D2_NVTX_RANGE_FMT("value {}", value);
  return value + value;
}

__global__ void double_it(int* value) { *value = twice(*value); }

int main() {
  x3d2::nvtx::testing::spy const spy;
  {
    x3d2::nvtx::scoped_range const range{"host", x3d2::nvtx::payload{1}};
    auto const request = X3D2_NVTX_ASYNC_RANGE("request");
    X3D2_NVTX_QUALIFIED_FUNC_RANGE();
    X3D2_NVTX_RANGE("literal");
    x3d2::nvtx::counter("result", twice(20));
  }
  for (auto const& check :
       {spy.nested("host", "twice"), spy.saw("21", 1), spy.saw("value 20", 1), spy.saw("result", 1),
        spy.saw("20", 1), spy.saw("request", 1), spy.nested("main", "literal"), spy.balanced()}) {
    if (!check) return std::cerr << check << '\n', 1;
  }
}
