// The back end over NVTX: switch, name, filter and capture window, then the call. What NVTX
// returns decides nothing, as Nsight Systems returns -1 from every push and pop.
#pragma once

#include <x3d2/nvtx/detail/capture.hpp>
#include <x3d2/nvtx/detail/domains.hpp>
#include <x3d2/nvtx/detail/gate.hpp>
#include <x3d2/nvtx/detail/names.hpp>
#include <x3d2/nvtx/detail/nvtx_counter.hpp>
#include <x3d2/nvtx/detail/stack.hpp>
#include <x3d2/nvtx/detail/style.hpp>
#include <x3d2/nvtx/label.hpp>

#include <cstdint>
#include <cstring>

X3D2_NVTX_DETAIL_BEGIN_HIDDEN

enum class event_kind : std::uint8_t { push, start, mark };

static_assert(int{NVTX_PAYLOAD_TYPE_UNSIGNED_INT64} == int(payload_type::unsigned_integer) &&
              int{NVTX_PAYLOAD_TYPE_INT64} == int(payload_type::signed_integer) &&
              int{NVTX_PAYLOAD_TYPE_DOUBLE} == int(payload_type::real));

/// Returns the id of a start/end range.
X3D2_NVTX_DETAIL_INLINE std::uint64_t send(event_kind kind, record const& entry, char const* text,
                                           style const& look) noexcept {
  if (!entry.passes) return 0;
  nvtxEventAttributes_t event = event_named(text, entry.handle);
  event.colorType = NVTX_COLOR_ARGB;
  event.color = look.argb != 0 ? look.argb : entry.argb;
  event.category = look.category_id;
  event.payloadType = static_cast<std::int32_t>(look.type);
  std::memcpy(&event.payload, &look.number, sizeof look.number);

  auto* const domain_handle = static_cast<nvtxDomainHandle_t>(known_handle_of(entry.domain));
  if (kind == event_kind::start) return nvtxDomainRangeStartEx(domain_handle, &event);
  if (kind == event_kind::push) {
    nvtxDomainRangePushEx(domain_handle, &event);
  } else {
    nvtxDomainMarkEx(domain_handle, &event);
  }
  return 0;
}

/// For any name: new, plain text, or the one that the capture window counts.
X3D2_NVTX_DETAIL_OUTLINE async_handle begin_any_event(visit const& call, event_kind kind,
                                                      record* in, label const& given,
                                                      style const& look) noexcept {
  resolved_name const name{call, in, given};
  record const& entry = name.entry();
  bool const counts =
      entry.is_capture_target && kind != event_kind::mark && !process().capture.done_counting;
  hold const guard{call, counts ? &process().lock : nullptr};
  bool const is_last = counts && count_capture_entry();
  return {send(kind, entry, name.c_string(), look), in, entry.passes, is_last};
}

X3D2_NVTX_DETAIL_INLINE async_handle begin_event(visit const& call, event_kind kind, record* in,
                                                 label const& name, style const& look) noexcept {
  record const* const known = name.site_.is_registered != 0
                                  ? find(process().names, name_limits(), {in, name.text()})
                                  : nullptr;
  if (X3D2_NVTX_DETAIL_UNLIKELY(known == nullptr || known->is_capture_target)) {
    return begin_any_event(call, kind, in, name, look);
  }
  return {send(kind, *known, c_string_of(*known), look), in, known->passes, false};
}

X3D2_NVTX_DETAIL_OUTLINE token begin_scoped(record* in, label const& name,
                                            style const& look) noexcept {
  if (!is_active()) return token::none;
  visit const call;
  range_stack stack{call.thread};
  if (call.nested || !stack.reserve()) return token::none;
  async_handle const begun = begin_event(call, event_kind::push, in, name, look);
  if (!begun.sent && !begun.closes_capture) return token::none;
  token const id{++call.thread.last_token};
  stack.add({id, in, 0, begun.sent, begun.closes_capture, false});
  return id;
}

X3D2_NVTX_DETAIL_OUTLINE void end_scoped(token id) noexcept {
  visit const call;
  if (call.nested) return;
  if (!range_stack{call.thread}.end_latest([&](frame const& open) { return open.id == id; })) {
    warn_once(warning::wrong_thread, {"a scoped_range ended on another thread than it began on, "
                                      "and stays open; use async_range for that"});
  }
}

X3D2_NVTX_DETAIL_OUTLINE void begin_manual(record* in, label const& name,
                                           style const& look) noexcept {
  bool const sending = is_active();
  visit const call;
  if (call.nested) return;
  range_stack stack{call.thread};
  if (!sending && call.thread.depth == 0) {
    ++call.thread.pushes_below_stack;
  } else if (call.thread.pushes_past_limit > 0 || !stack.reserve()) {
    ++call.thread.pushes_past_limit;
  } else {
    auto const begun =
        sending ? begin_event(call, event_kind::push, in, name, look) : async_handle{};
    stack.add({token::none, in, 0, begun.sent, begun.closes_capture, false});
  }
}

X3D2_NVTX_DETAIL_OUTLINE void end_manual(record* in) noexcept {
  bool const listening = is_active() || this_module.has_tool;
  visit const call;
  if (call.nested) return;
  auto const is_manual = [&](frame const& open) {
    return open.id == token::none && open.domain == in;
  };
  if (call.thread.pushes_past_limit > 0) {
    --call.thread.pushes_past_limit;
  } else if (range_stack{call.thread}.end_latest(is_manual)) {
    return;
  } else if (call.thread.pushes_below_stack > 0) {
    --call.thread.pushes_below_stack;
  } else if (listening) {
    warn_once(warning::surplus_pop,
              {"dropped a pop in ", in != nullptr ? "domain " : "the default domain", text_of(in),
               ": this thread has no open push there (further ones are not reported)"});
  }
}

X3D2_NVTX_DETAIL_OUTLINE async_handle begin_async(record* in, label const& name,
                                                  style const& look) noexcept {
  if (!is_active()) return {};
  visit const call;
  return call.nested ? async_handle{} : begin_event(call, event_kind::start, in, name, look);
}

X3D2_NVTX_DETAIL_OUTLINE void end_async(async_handle range) noexcept {
  visit const call;
  if (range.sent) send_end(known_handle_of(range.domain), range.id);
  if (range.closes_capture) close_capture();
}

X3D2_NVTX_DETAIL_OUTLINE void send_mark(record* in, label const& name, style const& look) noexcept {
  if (!is_active()) return;
  visit const call;
  if (!call.nested) begin_event(call, event_kind::mark, in, name, look);
}

X3D2_NVTX_DETAIL_OUTLINE void send_counter(record* in, label const& given,
                                           style const& value) noexcept {
  if (!is_active()) return;
  visit const call;
  if (call.nested) return;
  resolved_name const name{call, in, given};
  if (name.entry().passes &&
      !(name.in_table() && sample_counter(call, name.entry(), value.number.real))) {
    send(event_kind::mark, name.entry(), name.c_string(), value);
  }
}

X3D2_NVTX_DETAIL_END_HIDDEN
