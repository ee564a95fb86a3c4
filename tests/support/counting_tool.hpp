// An NVTX tool that does next to nothing, attached through NVTX's weak pointer. That reaches only
// the calling module, and only while NVTX_INJECTION64_PATH is unset.
#pragma once

#include <nvtx3/nvToolsExt.h>

#include <atomic>
#include <cstdint>
#include <cstdlib>

struct counting_tool {
  static inline std::atomic<int> start_ups{0};
  static inline std::atomic<int> registrations{0};
  static inline thread_local long pushes = 0;
  static inline thread_local long pops = 0;
  static inline thread_local long marks = 0;
  static inline void (*during_start_up)() = nullptr;
  static inline void (*during_registration)() = nullptr;
  static inline void (*during_end)() = nullptr;

  /// One that does not even count pushes and pops, for the benchmark.
  static void attach_idle() {
    attach();
    is_idle = true;
  }

  static void attach() {
    unsetenv("NVTX_INJECTION64_PATH");
    InitializeInjectionNvtx2_fnptr = &start_up;
  }

 private:
  static inline bool is_idle = false;

  template <class... Parameters>
  static int ignore(Parameters...) {
    return -1;
  }

  static int push(nvtxDomainHandle_t, nvtxEventAttributes_t const*) { return ++pushes, -1; }
  static int push_text(char const*) { return ++pushes, -1; }
  static int pop(nvtxDomainHandle_t) { return ++pops, -1; }
  static int pop_default() { return ++pops, -1; }
  static void mark(nvtxDomainHandle_t, nvtxEventAttributes_t const*) { ++marks; }

  static nvtxRangeId_t start(nvtxDomainHandle_t, nvtxEventAttributes_t const*) { return 1; }

  static void end(nvtxDomainHandle_t, nvtxRangeId_t) {
    if (during_end != nullptr) during_end();
  }

  static nvtxDomainHandle_t create_domain(char const*) {
    return reinterpret_cast<nvtxDomainHandle_t>(std::intptr_t{++registrations});
  }

  static nvtxStringHandle_t register_string(nvtxDomainHandle_t, char const*) {
    if (during_registration != nullptr) during_registration();
    return reinterpret_cast<nvtxStringHandle_t>(std::intptr_t{++registrations});
  }

  static int start_up(NvtxGetExportTableFunc_t export_table) {
    ++start_ups;
    if (during_start_up != nullptr) during_start_up();
    auto const* nvtx =
        static_cast<NvtxExportTableCallbacks const*>(export_table(NVTX_ETID_CALLBACKS));
    NvtxFunctionTable table = nullptr;
    unsigned size = 0;
    auto const take = [&](unsigned slot, auto* callback) {
      *table[slot] = reinterpret_cast<NvtxFunctionPointer>(callback);
    };
    nvtx->GetModuleFunctionTable(NVTX_CB_MODULE_CORE, &table, &size);
    take(NVTX_CBID_CORE_RangePushA, is_idle ? &ignore<char const*> : &push_text);
    take(NVTX_CBID_CORE_RangePop, is_idle ? &ignore<> : &pop_default);
    nvtx->GetModuleFunctionTable(NVTX_CB_MODULE_CORE2, &table, &size);
    take(NVTX_CBID_CORE2_DomainRangePushEx,
         is_idle ? &ignore<nvtxDomainHandle_t, nvtxEventAttributes_t const*> : &push);
    take(NVTX_CBID_CORE2_DomainRangePop, is_idle ? &ignore<nvtxDomainHandle_t> : &pop);
    take(NVTX_CBID_CORE2_DomainRangeStartEx, &start);
    take(NVTX_CBID_CORE2_DomainRangeEnd, &end);
    take(NVTX_CBID_CORE2_DomainMarkEx, &mark);
    take(NVTX_CBID_CORE2_DomainCreateA, &create_domain);
    take(NVTX_CBID_CORE2_DomainRegisterStringA, &register_string);
    return 1;
  }
};
