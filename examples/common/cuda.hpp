#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <memory>
#include <stdexcept>
#include <string>

#include "common/arithmetic.hpp"
#include "common/memory.hpp"
#include "common/messages.hpp"

namespace examples {

inline void check(cudaError_t status, char const* action) {
  if (status == cudaSuccess) return;
  throw std::runtime_error{fmt::format("cannot {}: {}", action, cudaGetErrorString(status))};
}

template <class T>
using device_array = std::unique_ptr<T[], cudaError_t (*)(void*)>;

template <class T>
constexpr std::size_t bytes_of(index_t count) {
  return static_cast<std::size_t>(count) * sizeof(T);
}

template <class T>
device_array<T> allocate_on_device(index_t count) {
  void* memory = nullptr;
  check(cudaMalloc(&memory, bytes_of<T>(count)), "allocate GPU memory");
  return {static_cast<T*>(memory), cudaFree};
}

using event = std::unique_ptr<CUevent_st, cudaError_t (*)(cudaEvent_t)>;

inline event make_event(unsigned flags = cudaEventDefault) {
  cudaEvent_t made = nullptr;
  check(cudaEventCreateWithFlags(&made, flags), "create an event");
  return {made, cudaEventDestroy};
}

inline void require_device_memory(double bytes) {
  std::size_t available = 0;
  std::size_t total = 0;
  check(cudaMemGetInfo(&available, &total), "query GPU memory");
  require_room("GPU memory", bytes, static_cast<double>(available));
}

// Makes GPU number `choice` current, counting round those that there are. Returns why that is not
// possible, or nothing.
inline std::string try_select_gpu(int choice) {
  int count = 0;
  cudaError_t status = cudaGetDeviceCount(&count);
  if (status == cudaSuccess) status = cudaSetDevice(choice % count);
  if (status == cudaErrorInsufficientDriver) return "the NVIDIA driver is missing or too old";
  return status == cudaSuccess ? "" : cudaGetErrorString(status);
}

inline int gpu_attribute(cudaDeviceAttr which) {
  int device = 0;
  int value = 0;
  check(cudaGetDevice(&device), "query the GPU");
  check(cudaDeviceGetAttribute(&value, which, device), "query the GPU");
  return value;
}

inline std::string gpu_name() {
  int device = 0;
  cudaDeviceProp properties{};
  check(cudaGetDevice(&device), "query the GPU");
  check(cudaGetDeviceProperties(&properties, device), "query the GPU");
  return properties.name;
}

inline void warn_of_debug_device_code(char const* program) {
  say(program,
      "warning: the device code is a debug build (-G), so kernels may run many times slower "
      "and seem to hang; for profiling, build with -lineinfo instead");
}

}  // namespace examples
