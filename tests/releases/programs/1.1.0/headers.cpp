// Each header that release 1.1.0 added or added to, as a file's only one.
#ifdef ONLY_attributes
#include <x3d2/nvtx/attributes.hpp>
static_assert(x3d2::nvtx::rgb{std::uint8_t{0}, 0, 1}.argb == 0xff000001);
static_assert(x3d2::nvtx::bytes{std::uint64_t{1}}.value == x3d2::nvtx::flops{1U}.value);
#endif

#ifdef ONLY_cuda
// Compiled in, it needs the CUDA Toolkit's headers.
#if !X3D2_NVTX || __has_include(<cuda.h>)
#include <x3d2/nvtx/cuda.hpp>
void use_cuda() {
  void (*const by_address)(CUstream_st*, x3d2::nvtx::label) noexcept = x3d2::nvtx::name_stream;
  by_address(nullptr, "default");
  x3d2::nvtx::name_stream(nullptr, std::string_view{"default"});
}
#else
void use_cuda() {}
#endif
#endif

#ifdef ONLY_thread
#include <x3d2/nvtx/thread.hpp>
void use_thread() { x3d2::nvtx::name_thread(std::string_view{"alone"}); }
#endif

#ifdef ONLY_push_pop
#include <x3d2/nvtx/push_pop.hpp>
void use_push_pop() {
  using namespace x3d2::nvtx;
  push("p", bytes{1}, rgb{1, 2, 3});  // => push p, payload=1, unit=bytes, thread_name=alone
  pop_named(std::string_view{"p"});   // => pop p
}
#endif

#ifdef ONLY_macros
#include <x3d2/nvtx/macros.hpp>
void use_macros() {
  X3D2_NVTX_QUALIFIED_FUNC_RANGE();                     // => push use_macros
  X3D2_NVTX_RANGE_IF(true, "m", x3d2::nvtx::flops{1});  // => push m, payload=1, unit=flops
}  // => pop m; pop use_macros
#endif

#ifdef ONLY_version
#include <x3d2/nvtx/version.h>
static_assert(X3D2_NVTX_VERSION >= 10100);
#endif

#ifdef ONLY_tool
#include <x3d2/nvtx/tool.h>
extern "C" x3d2_nvtx_tool_register_fn own_register;
extern "C" void* own_register(void const*, x3d2_nvtx_call_site const* site) {
  auto const [name, file, line, unit, return_address] = *site;
  return unit == X3D2_NVTX_UNIT_NONE ? nullptr : const_cast<char*>(name);
}
constexpr x3d2_nvtx_unit work = X3D2_NVTX_UNIT_FLOPS;
constexpr x3d2_nvtx_call_site site{"name", "file", 1, X3D2_NVTX_UNIT_BYTES, nullptr};
static_assert(*site.name == 'n' && *site.file == 'f' && site.line == 1 && site.unit == 1 &&
              site.return_address == nullptr && work == 2);
static_assert(sizeof X3D2_NVTX_TOOL_REGISTER_SYMBOL == sizeof "x3d2_nvtx_tool_register_v1");
#endif

#ifndef ALONE
void use_cuda(), use_thread(), use_push_pop(), use_macros();

int main() {
  use_cuda();
  use_thread();
  use_push_pop();
  use_macros();
}
#endif
