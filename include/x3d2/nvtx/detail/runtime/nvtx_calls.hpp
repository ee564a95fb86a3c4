// SPDX-License-Identifier: BSD-3-Clause
// The calls into NVTX. What it returns from a push or a pop decides nothing, as Nsight Systems
// returns -1 from each.
#pragma once

#include <x3d2/nvtx/detail/runtime/nvtx_header.hpp>
#include <x3d2/nvtx/detail/runtime/process.hpp>

#include <cstdint>
#include <cstring>

X3D2_NVTX_DETAIL_BEGIN_HIDDEN

using nvtx_event = nvtxEventAttributes_t;
using pop_function = int(NVTX_API*)(nvtxDomainHandle_t);
using end_function = void(NVTX_API*)(nvtxDomainHandle_t, nvtxRangeId_t);

static_assert(int{NVTX_PAYLOAD_TYPE_UNSIGNED_INT64} == int(value_type::unsigned_integer) &&
              int{NVTX_PAYLOAD_TYPE_INT64} == int(value_type::signed_integer) &&
              int{NVTX_PAYLOAD_TYPE_DOUBLE} == int(value_type::real));

inline void* create_domain(char const* name) noexcept { return nvtxDomainCreateA(name); }

inline void* register_string(void* domain_handle, char const* text) noexcept {
  return nvtxDomainRegisterStringA(static_cast<nvtxDomainHandle_t>(domain_handle), text);
}

/// With no handle, as a tool gives for a domain that it leaves out, the text is sent.
inline nvtx_event event_named(char const* text, void* registered, std::uint32_t argb = 0) noexcept {
  nvtx_event event{};
  event.version = NVTX_VERSION;
  event.size = sizeof event;
  event.colorType = argb != 0 ? NVTX_COLOR_ARGB : NVTX_COLOR_UNKNOWN;
  event.color = argb;
  if (registered != nullptr) {
    event.messageType = NVTX_MESSAGE_TYPE_REGISTERED;
    event.message.registered = static_cast<nvtxStringHandle_t>(registered);
  } else {
    event.messageType = NVTX_MESSAGE_TYPE_ASCII;
    event.message.ascii = text;
  }
  return event;
}

/// Returns the id of a start/end range.
X3D2_NVTX_DETAIL_INLINE std::uint64_t send(event_kind kind, void* domain_handle,
                                           nvtx_event const& event) noexcept {
  auto* const handle = static_cast<nvtxDomainHandle_t>(domain_handle);
  if (kind == event_kind::start) return nvtxDomainRangeStartEx(handle, &event);
  if (kind == event_kind::push) {
    nvtxDomainRangePushEx(handle, &event);
  } else {
    nvtxDomainMarkEx(handle, &event);
  }
  return 0;
}

/// The same, with attributes if there are any.
X3D2_NVTX_DETAIL_INLINE std::uint64_t send(event_kind kind, void* domain_handle,
                                           nvtx_event const& plain,
                                           event_attributes const* attributes) noexcept {
  if (attributes == nullptr) return send(kind, domain_handle, plain);
  nvtx_event event = plain;
  if (attributes->argb != 0) event.color = attributes->argb;
  event.category = attributes->category_id;
  event.payloadType = static_cast<std::int32_t>(attributes->number.type);
  std::memcpy(&event.payload, &attributes->number.bits, sizeof(std::uint64_t));
  if (attributes->fields != nullptr) {
    return attributes->fields->send(kind, domain_handle, &event, *attributes);
  }
  return send(kind, domain_handle, event);
}

inline void send_category_name(void* domain_handle, std::uint32_t id, char const* name) noexcept {
  nvtxDomainNameCategoryA(static_cast<nvtxDomainHandle_t>(domain_handle), id, name);
}

inline void send_thread_name(std::uint32_t thread_id, char const* name) noexcept {
  nvtxNameOsThreadA(thread_id, name);
}

X3D2_NVTX_DETAIL_INLINE void send_pop_here(void* domain_handle) noexcept {
  nvtxDomainRangePop(static_cast<nvtxDomainHandle_t>(domain_handle));
}

// A range may be closed in another module than the one that opened it, even in one with no tool.

inline void send_pop(void* domain_handle) noexcept {
  if (this_module.has_tool.load_acquire()) {
    send_pop_here(domain_handle);
  } else if (process().tool_pop != nullptr) {
    reinterpret_cast<pop_function>(process().tool_pop)(
        static_cast<nvtxDomainHandle_t>(domain_handle));
  }
}

X3D2_NVTX_DETAIL_INLINE void send_end(void* domain_handle, std::uint64_t id) noexcept {
  auto* const handle = static_cast<nvtxDomainHandle_t>(domain_handle);
  if (X3D2_NVTX_DETAIL_LIKELY(this_module.has_tool.load_acquire())) {
    nvtxDomainRangeEnd(handle, id);
  } else if (process().tool_end != nullptr) {
    reinterpret_cast<end_function>(process().tool_end)(handle, id);
  }
}

X3D2_NVTX_DETAIL_END_HIDDEN
