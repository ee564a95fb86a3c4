// The one place that reads NVTX's private table: no public call says whether a tool is attached.
#pragma once

#include <x3d2/nvtx/detail/state.hpp>

#if defined(__has_include)
#if !__has_include(<nvtx3/nvToolsExt.h>)
#error "X3D2_NVTX is on but <nvtx3/nvToolsExt.h> is missing: add the CUDA Toolkit's include folder"
#endif
#endif
#include <nvtx3/nvToolsExt.h>

#include <cstdint>

X3D2_NVTX_DETAIL_BEGIN_HIDDEN

using pop_function = int(NVTX_API*)(nvtxDomainHandle_t);
using end_function = void(NVTX_API*)(nvtxDomainHandle_t, nvtxRangeId_t);

struct tool_slots {
  bool attached;
  pop_function pop;
  end_function end;
};

/// Valid after `nvtxInitialize`, which sets every slot that no tool took to null.
inline tool_slots read_tool_slots() noexcept {
#if NVTX_VERSION == 3 && !defined(NVTX_NO_IMPL)
  auto const& table = NVTX_VERSIONED_IDENTIFIER(nvtxGlobals);
  return {table.nvtxDomainRangePushEx_impl_fnptr != nullptr ||
              table.nvtxDomainRangeStartEx_impl_fnptr != nullptr ||
              table.nvtxDomainMarkEx_impl_fnptr != nullptr,
          table.nvtxDomainRangePop_impl_fnptr, table.nvtxDomainRangeEnd_impl_fnptr};
#else
  return {true, &nvtxDomainRangePop, &nvtxDomainRangeEnd};
#endif
}

// A range may be closed in another module than the one that opened it, even in one with no tool.

inline void send_pop(void* domain_handle) noexcept {
  auto* const handle = static_cast<nvtxDomainHandle_t>(domain_handle);
  if (this_module.has_tool.load(std::memory_order_acquire)) {
    nvtxDomainRangePop(handle);
  } else if (process().tool_pop != nullptr) {
    reinterpret_cast<pop_function>(process().tool_pop)(handle);
  }
}

inline void send_end(void* domain_handle, std::uint64_t id) noexcept {
  auto* const handle = static_cast<nvtxDomainHandle_t>(domain_handle);
  if (this_module.has_tool.load(std::memory_order_acquire)) {
    nvtxDomainRangeEnd(handle, id);
  } else if (process().tool_end != nullptr) {
    reinterpret_cast<end_function>(process().tool_end)(handle, id);
  }
}

/// With no handle, as a tool gives for a domain that it leaves out, the text is sent.
inline nvtxEventAttributes_t event_named(char const* text, void* registered) noexcept {
  nvtxEventAttributes_t event{};
  event.version = NVTX_VERSION;
  event.size = NVTX_EVENT_ATTRIB_STRUCT_SIZE;
  if (registered != nullptr) {
    event.messageType = NVTX_MESSAGE_TYPE_REGISTERED;
    event.message.registered = static_cast<nvtxStringHandle_t>(registered);
  } else {
    event.messageType = NVTX_MESSAGE_TYPE_ASCII;
    event.message.ascii = text;
  }
  return event;
}

X3D2_NVTX_DETAIL_END_HIDDEN
