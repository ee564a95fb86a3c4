// SPDX-License-Identifier: BSD-3-Clause
// Names the spy in NVTX_INJECTION64_PATH as it loads. NVTX's other way in, a weak pointer, would
// reach only one module.
#include <x3d2/nvtx/testing.hpp>

#if X3D2_NVTX
#include <x3d2/nvtx/detail/runtime/process.hpp>

#include <dlfcn.h>

#include <climits>
#include <cstdlib>
#include <filesystem>
#include <string>
#include <system_error>
#endif

namespace x3d2::nvtx::testing {

#if X3D2_NVTX
namespace {

constexpr char const* injection_variable = "NVTX_INJECTION64_PATH";

char own_path[PATH_MAX];  // absolute, since a test may change its directory

// Only C here: C++ may call the program's annotated operator new, and start NVTX too early.
__attribute__((constructor)) void attach() {
  Dl_info place{};
  if (dladdr(injection_variable, &place) == 0 || realpath(place.dli_fname, own_path) == nullptr) {
    return;
  }
  char const* const holder = getenv(injection_variable);
  setenv(injection_variable, own_path, holder != nullptr && *holder == '\0' ? 1 : 0);
}

bool some_module_started_without_tool() {
  detail::reentry_guard const call;
  detail::spin_lock_guard const guard{call};
  for (auto* member = detail::process().modules.load(); member != nullptr; member = member->next) {
    if (member->nvtx_start == detail::progress::done && !member->has_tool) return true;
  }
  return false;
}

}  // namespace

verdict spy::available() {
  char const* const holder = std::getenv(injection_variable);
  std::error_code unreadable;
  if (holder == nullptr) {
    return {false, "the spy cannot see NVTX: the program has unset NVTX_INJECTION64_PATH"};
  }
  if (!std::filesystem::equivalent(holder, own_path, unreadable)) {
    return {false, std::string{"another tool holds NVTX (NVTX_INJECTION64_PATH="} + holder +
                       "), so the spy would see nothing; run the test without it"};
  }
  if (some_module_started_without_tool()) {
    return {false,
            "a shared library started NVTX before the spy was loaded, so the spy would miss its "
            "ranges; run the test with NVTX_INJECTION64_PATH=" +
                std::string{own_path}};
  }
  return {};
}
#else
verdict spy::available() {
  return {false, "the spy was built without NVTX: X3D2_NVTX is off and no NVTX headers were found"};
}
#endif

}  // namespace x3d2::nvtx::testing
