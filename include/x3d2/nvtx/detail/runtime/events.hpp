// SPDX-License-Identifier: BSD-3-Clause
// Sends one event, and those that are on no stack: marks, counters and start/end ranges. Each
// operation has a short path, for a known call site with nothing left to decide, and a general one,
// which is right for every call. The short path of anything but `push` and `pop` relies on the
// caller's having asked `is_sending`.
#pragma once

#include <x3d2/nvtx/detail/runtime/call_sites.hpp>

#include <cstddef>
#include <cstdint>

// The counter extension came with CUDA 13.0. The macro is the core header's: an older one may be
// first on the path, and a newer extension behind it would not compile.
#if defined(NVTX_STATIC_CAST) && __has_include(<nvtx3/nvToolsExtCounters.h>)
#include <nvtx3/nvToolsExtCounters.h>
#endif

X3D2_NVTX_DETAIL_BEGIN_HIDDEN

/// The thread's state once it has sent an event from this module, which therefore has a tool. Until
/// then it is one that is always busy, so that a short path needs only one test.
X3D2_NVTX_DETAIL_INLINE thread_state*& sending_thread() noexcept {
  return os::per_thread<struct sending_tag, &no_thread_state>();
}

/// `send`, compiled once for all of the general paths.
X3D2_NVTX_DETAIL_OUTLINE std::uint64_t send_any(event_kind kind, domain_entry const* in,
                                                nvtx_event const& event,
                                                event_attributes const* attributes) noexcept {
  return send(kind, known_handle_of(in), event, attributes);
}

struct sent_event {
  async_handle handle{};
  std::uint32_t origin = 0;
};

/// Sends an entry of the capture window's range, and says whether its end closes the window.
template <class Send>
X3D2_NVTX_DETAIL_RARE bool send_counted(reentry_guard const& call, Send const& send_it) noexcept {
  spin_lock_guard const guard{call};
  bool const closes_capture = count_capture_entry();
  send_it();
  return closes_capture;
}

/// The general path: the name, the filter and the capture window, then the call.
X3D2_NVTX_DETAIL_OUTLINE sent_event send_event(reentry_guard const& call, event_kind kind,
                                               annotation const& given) noexcept {
  sending_thread() = &call.thread;
  call_site const* site =
      is_lasting(given.key, given.key.text) ? find_call_site(given.key) : nullptr;
  resolved_name const name{call, given, site != nullptr ? site->name : nullptr};
  if (site == nullptr) site = call_site_by_content(call, given.key, name);
  name_entry const& entry = name.entry();
  nvtx_event const event = site != nullptr && site->name != nullptr
                               ? site->event
                               : event_named(name.c_string(), entry.handle, entry.argb);

  sent_event result{
      {0, entry.domain, entry.passes, false},
      (site != nullptr ? site->pushed.origin : 0) | origin_bits_of(given.key, &entry)};
  auto const send_it = [&] {
    if (entry.passes) result.handle.id = send_any(kind, entry.domain, event, given.attributes);
  };
  if (entry.is_capture_target && kind != event_kind::mark && !process().capture.done_counting) {
    result.handle.closes_capture = send_counted(call, send_it);
  } else {
    send_it();
  }
  return result;
}

/// From a short path to a general one. Its six words go in registers, so the short path spends
/// nothing on it.
template <auto General>
X3D2_NVTX_DETAIL_OUTLINE auto in_general(char const* text, std::size_t size, char const* file,
                                         std::uint64_t line_and_flags, domain_entry* in,
                                         event_attributes const* attributes) noexcept {
  site_key const key{text, size, file, line_and_flags, in};
  return General(annotation{key, view_of(label_text{text, size}), attributes});
}

/// The same for a known site, so that the short path need not keep the six words.
template <auto General>
X3D2_NVTX_DETAIL_OUTLINE auto in_general(call_site const& site,
                                         event_attributes const* attributes) noexcept {
  return General(annotation{site.key, text_of(site.name), attributes});
}

template <auto General>
X3D2_NVTX_DETAIL_INLINE auto in_general(site_key const& key,
                                        event_attributes const* attributes) noexcept {
  return in_general<General>(key.text, key.size, key.file, key.line_and_flags, key.domain,
                             attributes);
}

/// False if nothing was sent, because the headers or the tool lack counters.
#if defined(NVTX_EXT_COUNTERS_COMPATID)
inline bool sample_counter(reentry_guard const& call, name_entry& entry, double value) noexcept {
  auto* const domain_handle = static_cast<nvtxDomainHandle_t>(handle_of(call, entry.domain));
  bool sampled = false;
  auto const sample = [&] {
    if (!entry.has_counter_id.load_acquire()) {
      spin_lock_guard const guard{call};
      if (!entry.has_counter_id) {
        nvtxCounterAttr_t description{};
        description.structSize = sizeof description;
        description.schemaId = NVTX_PAYLOAD_ENTRY_TYPE_FLOAT64;
        description.name = c_string_of(entry);
        entry.counter_id = nvtxCounterRegister(domain_handle, &description);
        entry.has_counter_id = true;
      }
    }
    // No tool gives this id out, so it is the only sign that the slot is empty.
    sampled = entry.counter_id != NVTX_COUNTER_ID_NONE;
    if (sampled) nvtxCounterSampleFloat64(domain_handle, entry.counter_id, value);
  };
  // The extension starts at the first call into it, whichever that is.
  if (start_once(call, this_module.counter_start, sample) && !sampled) sample();
  return sampled;
}
#else
inline bool sample_counter(reentry_guard const&, name_entry&, double) noexcept { return false; }
#endif

X3D2_NVTX_DETAIL_INLINE bool can_send_directly(call_site const* site) noexcept {
  return site != nullptr && !sending_thread()->busy;
}

/// The short path.
X3D2_NVTX_DETAIL_INLINE async_handle send_directly(event_kind kind, call_site const& site,
                                                   event_attributes const* attributes) noexcept {
  reentry_guard const call{*sending_thread()};
  return {send(kind, site.domain_handle, site.event, attributes), site.key.domain, true, false};
}

template <event_kind Kind>
async_handle send_any_unstacked(annotation const& given) noexcept {
  call_site const* const site = direct_site_by_content(given);
  if (can_send_directly(site)) return send_directly(Kind, *site, given.attributes);
  if (is_filtered(given.key) || !confirm_sending()) return {};
  reentry_guard const call;
  return call.nested ? async_handle{} : send_event(call, Kind, given).handle;
}

template <event_kind Kind>
X3D2_NVTX_DETAIL_INLINE async_handle send_unstacked(site_key const& key,
                                                    event_attributes const* attributes) noexcept {
  call_site const* const site = direct_sites.find(key);
  if (X3D2_NVTX_DETAIL_UNLIKELY(site == nullptr)) {
    return in_general<send_any_unstacked<Kind>>(key, attributes);
  }
  if (X3D2_NVTX_DETAIL_LIKELY(can_send_directly(site)))
    return send_directly(Kind, *site, attributes);
  return in_general<send_any_unstacked<Kind>>(*site, attributes);
}

X3D2_NVTX_DETAIL_ENTRY async_handle begin_async(char const* text, std::size_t size,
                                                char const* file, std::uint64_t line_and_flags,
                                                domain_entry* in,
                                                event_attributes const* attributes) noexcept {
  return send_unstacked<event_kind::start>({text, size, file, line_and_flags, in}, attributes);
}

X3D2_NVTX_DETAIL_ENTRY void end_started(std::uint64_t id, domain_entry const* in) noexcept {
  reentry_guard const call;
  send_end(known_handle_of(in), id);
}

X3D2_NVTX_DETAIL_ENTRY void end_last_captured() noexcept {
  leave_at_unload();
  close_capture(reentry_guard{});
}

X3D2_NVTX_DETAIL_ENTRY void send_mark(char const* text, std::size_t size, char const* file,
                                      std::uint64_t line_and_flags, domain_entry* in,
                                      event_attributes const* attributes) noexcept {
  send_unstacked<event_kind::mark>({text, size, file, line_and_flags, in}, attributes);
}

/// The value is the payload.
inline void send_any_counter(annotation const& given) noexcept {
  if (!confirm_sending()) return;
  reentry_guard const call;
  if (call.nested) return;
  resolved_name const name{call, given, nullptr};
  name_entry& entry = name.entry();
  if (entry.passes &&
      !(name.in_table() && sample_counter(call, entry, given.attributes->number.real))) {
    send_any(event_kind::mark, entry.domain, event_named(name.c_string(), entry.handle, entry.argb),
             given.attributes);
  }
}

X3D2_NVTX_DETAIL_ENTRY void send_counter(char const* text, std::size_t size, char const* file,
                                         std::uint64_t line_and_flags, domain_entry* in,
                                         event_attributes const* attributes) noexcept {
  in_general<send_any_counter>(text, size, file, line_and_flags, in, attributes);
}

X3D2_NVTX_DETAIL_END_HIDDEN
