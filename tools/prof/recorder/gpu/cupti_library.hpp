// CUPTI, loaded only once a program starts CUDA, so that the recorder does not depend on it.
#pragma once

#include <cupti.h>
#include <dlfcn.h>

#include <cstdint>
#include <cstdlib>
#include <stdexcept>
#include <string>
#include <vector>

#include "recorder/gpu/python_cupti.hpp"

namespace x3d2::prof::recorder::gpu {

class cupti_library {
  static constexpr char const* way_out =
      "; set X3D2_PROF_CUPTI to the libcupti.so of the CUDA version that nvidia-smi shows";

  void* handle_ = open();

 public:
// NOLINTBEGIN(bugprone-macro-parentheses): the argument names a member.
#define X3D2_PROF_CUPTI_FUNCTION(function) \
  decltype(&cupti##function) function = find<decltype(&cupti##function)>("cupti" #function)
  // NOLINTEND(bugprone-macro-parentheses)
  X3D2_PROF_CUPTI_FUNCTION(GetResultString);
  X3D2_PROF_CUPTI_FUNCTION(Subscribe);
  X3D2_PROF_CUPTI_FUNCTION(Unsubscribe);
  X3D2_PROF_CUPTI_FUNCTION(GetCallbackName);
  X3D2_PROF_CUPTI_FUNCTION(EnableCallback);
  X3D2_PROF_CUPTI_FUNCTION(GetStreamIdEx);
  X3D2_PROF_CUPTI_FUNCTION(ActivityRegisterTimestampCallback);
  X3D2_PROF_CUPTI_FUNCTION(ActivityRegisterCallbacks);
  X3D2_PROF_CUPTI_FUNCTION(ActivitySetAttribute);
  X3D2_PROF_CUPTI_FUNCTION(ActivityEnable);
  X3D2_PROF_CUPTI_FUNCTION(ActivityGetNextRecord);
  X3D2_PROF_CUPTI_FUNCTION(ActivityGetNumDroppedRecords);
  X3D2_PROF_CUPTI_FUNCTION(ActivityFlushAll);
#undef X3D2_PROF_CUPTI_FUNCTION

  /// Null in an early CUPTI 12.
  CUptiResult (*GetGraphExecId)(CUgraphExec, std::uint32_t*) =
      reinterpret_cast<decltype(GetGraphExecId)>(dlsym(handle_, "cuptiGetGraphExecId"));

  void check(CUptiResult result, std::string const& meaning) const {
    if (result == CUPTI_SUCCESS) return;
    char const* text = "unknown error";
    GetResultString(result, &text);
    bool const is_taken = result == CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED;
    throw std::runtime_error{meaning + " (" + text + ")" + (is_taken ? "" : way_out)};
  }

 private:
  // A copy that the program has loaded comes first: two in one process would fight.
  static void* open() {
    std::vector<std::string> candidates{"libcupti.so.13", "libcupti.so.12"};
    if (char const* chosen = std::getenv("X3D2_PROF_CUPTI"); chosen && *chosen) {
      candidates = {chosen};
    } else {
      for (auto const& soname : candidates) {
        if (void* loaded = dlopen(soname.c_str(), RTLD_NOW | RTLD_NOLOAD)) return loaded;
      }
      auto const of_python = cupti_of_python_environments();
      candidates.insert(candidates.begin(), of_python.begin(), of_python.end());
      if (std::string const built_with{X3D2_PROF_BUILD_CUPTI}; !built_with.empty()) {
        candidates.insert(candidates.begin(), built_with);
      }
      char const* const home = std::getenv("CUDA_HOME");
      for (char const* toolkit : {home, "/usr/local/cuda"}) {
        if (!toolkit) continue;
        candidates.push_back(toolkit + std::string{"/lib64/libcupti.so"});
        candidates.push_back(toolkit + std::string{"/extras/CUPTI/lib64/libcupti.so"});
      }
    }
    for (auto const& path : candidates) {
      if (void* loaded = dlopen(path.c_str(), RTLD_NOW)) return loaded;
    }
    throw std::runtime_error{"CUPTI was not found; set X3D2_PROF_CUPTI to the path of libcupti.so"};
  }

  template <class Function>
  Function find(char const* symbol) const {
    if (void* address = dlsym(handle_, symbol)) return reinterpret_cast<Function>(address);
    throw std::runtime_error{std::string{"this CUPTI lacks "} + symbol + way_out};
  }
};

}  // namespace x3d2::prof::recorder::gpu
