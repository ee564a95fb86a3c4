// SPDX-License-Identifier: BSD-3-Clause
// Push/pop ranges: scoped ones, and those of `push` and `pop`, which pair up even while they are
// not sent.
#pragma once

#include <x3d2/nvtx/detail/runtime/events.hpp>
#include <x3d2/nvtx/detail/runtime/signature.hpp>
#include <x3d2/nvtx/detail/runtime/stack.hpp>

#include <cstdint>
#include <string_view>

X3D2_NVTX_DETAIL_BEGIN_HIDDEN

/// The short path of a push. A scoped range passes `id` for its token, and a manual one null.
X3D2_NVTX_DETAIL_INLINE bool push_directly(call_site const* site,
                                           event_attributes const* attributes, token* id) noexcept {
  if (X3D2_NVTX_DETAIL_UNLIKELY(site == nullptr)) return false;
  thread_state& thread = *sending_thread();
  if (X3D2_NVTX_DETAIL_UNLIKELY(thread.busy)) return false;
  reentry_guard const call{thread};
  if (X3D2_NVTX_DETAIL_UNLIKELY(id == nullptr && thread.pushes_past_limit > 0)) return false;
  frame* const added = range_stack{call}.add_directly(site->pushed);
  if (X3D2_NVTX_DETAIL_UNLIKELY(added == nullptr)) return false;
  if (id != nullptr) added->id = token{++thread.last_token};
  send(event_kind::push, site->domain_handle, site->event, attributes);
  if (id != nullptr) *id = token{thread.last_token};
  return true;
}

/// The short path of a pop, for the innermost range.
template <class Chosen>
X3D2_NVTX_DETAIL_INLINE bool pop_directly(thread_state& thread, Chosen chosen) noexcept {
  if (X3D2_NVTX_DETAIL_UNLIKELY(thread.busy)) return false;
  reentry_guard const call{thread};
  return range_stack{call}.end_innermost(chosen);
}

inline token begin_any_scoped(annotation const& given) noexcept {
  if (token id{}; push_directly(direct_site_by_content(given), given.attributes, &id)) return id;
  if (is_filtered(given.key) || !confirm_sending()) return token::none;
  reentry_guard const call;
  range_stack stack{call};
  if (call.nested || !stack.reserve()) return token::none;
  auto const [begun, origin] = send_event(call, event_kind::push, given);
  if (!begun.sent && !begun.closes_capture) return token::none;
  token const id{++call.thread.last_token};
  stack.add({id, begun.domain, 0, begun.sent, begun.closes_capture, false, origin});
  return id;
}

template <auto General>
X3D2_NVTX_DETAIL_INLINE token begin_scoped_or(site_key const& key,
                                              event_attributes const* attributes) noexcept {
  call_site const* const site = direct_sites.find(key);
  if (X3D2_NVTX_DETAIL_UNLIKELY(site == nullptr)) return in_general<General>(key, attributes);
  if (token id{}; push_directly(site, attributes, &id)) return id;
  return in_general<begin_any_scoped>(*site, attributes);
}

X3D2_NVTX_DETAIL_ENTRY token begin_scoped(char const* text, std::size_t size, char const* file,
                                          std::uint64_t line_and_flags, domain_entry* in,
                                          event_attributes const* attributes) noexcept {
  return begin_scoped_or<begin_any_scoped>({text, size, file, line_and_flags, in}, attributes);
}

X3D2_NVTX_DETAIL_ENTRY token begin_at(call_site const* site, char const* text) noexcept {
  token id = token::none;
  if (X3D2_NVTX_DETAIL_LIKELY(site != nullptr && site->key.text == text)) {
    push_directly(site, nullptr, &id);
  }
  return id;
}

X3D2_NVTX_DETAIL_ENTRY void fill_slot(call_site const*& slot, char const* text, char const* file,
                                      std::uint64_t line_and_flags, domain_entry* in) noexcept {
  site_key const key{text, label_text::unmeasured, file, line_and_flags, in};
  if (call_site const* const site = direct_sites.find(key)) store_shared(slot, site);
}

inline token begin_any_qualified(annotation const& given) noexcept {
  if (is_filtered(given.key)) return token::none;
  qualified_name const name{given.name};
  return begin_any_scoped({given.key, name.text(), given.attributes});
}

/// The key's text is a function's signature. Only the site's first call reads it.
X3D2_NVTX_DETAIL_ENTRY token begin_qualified(char const* text, std::size_t size, char const* file,
                                             std::uint64_t line_and_flags, domain_entry* in,
                                             event_attributes const* attributes) noexcept {
  return begin_scoped_or<begin_any_qualified>({text, size, file, line_and_flags, in}, attributes);
}

X3D2_NVTX_DETAIL_OUTLINE void end_any_scoped(token id, ending how) noexcept {
  leave_at_unload();
  reentry_guard const call;
  if (call.nested) return;
  range_stack stack{call};
  if (frame const* const chosen = stack.latest([&](frame const& open) { return open.id == id; })) {
    stack.end(*chosen, how);
  } else if ((static_cast<std::uint64_t>(id) ^ call.thread.last_token) >> thread_number_shift !=
             0) {
    ended_elsewhere.note(id);
    warn_once(warning::wrong_thread,
              {"a scoped_range ended on another thread than it began on, and stays open there "
               "until the range around it ends; use async_range for that"});
  }
}

X3D2_NVTX_DETAIL_INLINE void end_scoped_by(token id, ending how) noexcept {
  auto const is_chosen = [id](frame const& open) { return open.id == id; };
  if (X3D2_NVTX_DETAIL_UNLIKELY(!pop_directly(*sending_thread(), is_chosen)))
    end_any_scoped(id, how);
}

X3D2_NVTX_DETAIL_ENTRY void leave_scope(token id) noexcept {
  end_scoped_by(id, ending::with_scope);
}
X3D2_NVTX_DETAIL_ENTRY void end_scoped(token id) noexcept { end_scoped_by(id, ending::by_call); }

/// The thread's state if a push or a pop need only be counted: none is sent, and none has a frame.
X3D2_NVTX_DETAIL_INLINE thread_state* counting_thread() noexcept {
  if (this_module.current_gate.load_relaxed() != gate::counting) return nullptr;
  thread_state* const thread = known_thread();
  return thread != nullptr && !thread->busy && thread->depth == 0 ? thread : nullptr;
}

inline void begin_any_manual(annotation const& given) noexcept {
  bool const sending = confirm_sending();
  if (sending && push_directly(direct_site_by_content(given), given.attributes, nullptr)) return;
  reentry_guard const call;
  if (call.nested) return;
  range_stack stack{call};
  if (!sending && call.thread.depth == 0) {
    ++call.thread.pushes_below_stack;
  } else if (call.thread.pushes_past_limit > 0 || !stack.reserve()) {
    ++call.thread.pushes_past_limit;
  } else {
    auto const [begun, origin] = sending
                                     ? send_event(call, event_kind::push, given)
                                     : sent_event{{}, name_bits_of(given.key.domain, given.name)};
    stack.add({token::none, given.key.domain, 0, begun.sent, begun.closes_capture, false, origin});
  }
}

X3D2_NVTX_DETAIL_OUTLINE void begin_unsent(char const* text, std::size_t size, char const* file,
                                           std::uint64_t line_and_flags, domain_entry* in,
                                           event_attributes const* attributes) noexcept {
  if (thread_state* const thread = counting_thread()) {
    ++thread->pushes_below_stack;
  } else {
    in_general<begin_any_manual>(text, size, file, line_and_flags, in, attributes);
  }
}

X3D2_NVTX_DETAIL_ENTRY void begin_manual(char const* text, std::size_t size, char const* file,
                                         std::uint64_t line_and_flags, domain_entry* in,
                                         event_attributes const* attributes) noexcept {
  site_key const key{text, size, file, line_and_flags, in};
  if (X3D2_NVTX_DETAIL_LIKELY(this_module.current_gate.load_relaxed() == gate::open)) {
    if (call_site const* const site = direct_sites.find(key)) {
      if (!push_directly(site, attributes, nullptr))
        in_general<begin_any_manual>(*site, attributes);
      return;
    }
  } else {
    return begin_unsent(text, size, file, line_and_flags, in, attributes);
  }
  in_general<begin_any_manual>(key, attributes);
}

X3D2_NVTX_DETAIL_INLINE bool is_manual(frame const& open, domain_entry const* in) noexcept {
  return open.id == token::none && open.domain == in;
}

/// Pairs a pop with a push that has no frame, or else with the frame that `end` finds. True if the
/// pop is surplus and someone is there to be told.
template <class End>
bool is_surplus_pop(End end) noexcept {
  bool const listening = confirm_sending() || this_module.has_tool;
  reentry_guard const call;
  if (call.nested) return false;
  range_stack stack{call};
  if (call.thread.pushes_past_limit > 0) {
    --call.thread.pushes_past_limit;
  } else if (!end(stack)) {
    if (call.thread.pushes_below_stack == 0) return listening;
    --call.thread.pushes_below_stack;
  }
  return false;
}

X3D2_NVTX_DETAIL_OUTLINE void end_any_manual(domain_entry* in) noexcept {
  if (is_surplus_pop([&](range_stack& stack) {
        frame const* const chosen =
            stack.latest([&](frame const& open) { return is_manual(open, in); });
        if (chosen != nullptr) stack.end(*chosen);
        return chosen != nullptr;
      })) {
    warn_once(warning::surplus_pop,
              {"dropped a pop in ", in != nullptr ? "domain " : "the default domain", text_of(in),
               ": this thread has no open push there (further ones are not reported)"});
  }
}

X3D2_NVTX_DETAIL_ENTRY void end_manual(domain_entry* in) noexcept {
  thread_state& thread = *sending_thread();
  auto const is_chosen = [&thread, in](frame const& open) {
    return is_manual(open, in) && thread.pushes_past_limit == 0;
  };
  if (X3D2_NVTX_DETAIL_LIKELY(pop_directly(thread, is_chosen))) return;
  thread_state* const counting = counting_thread();
  if (counting == nullptr || counting->pushes_below_stack == 0) return end_any_manual(in);
  --counting->pushes_below_stack;
}

/// Ends the latest manual push of that name, after those left open inside it. False if none is
/// open.
inline bool end_through_named(range_stack& stack, domain_entry const* in,
                              std::string_view name) noexcept {
  std::uint32_t const bits = name_bits_of(in, name);
  auto const in_domain = [&](frame const& open) { return is_manual(open, in); };
  auto const is_chosen = [&](frame const& open) {
    return in_domain(open) && is_named(open, name, bits);
  };
  if (stack.latest(is_chosen) == nullptr) return false;
  for (bool found = false; !found;) {
    frame const& open = *stack.latest(in_domain);
    found = is_chosen(open);
    if (!found && process().has_tool && is_first(warning::left_open)) {
      warn({range_description{open}.text, " was left open inside '", name,
            "', so pop_named closed it too (further ones are not reported)"});
    }
    stack.end(open);
  }
  return true;
}

X3D2_NVTX_DETAIL_ENTRY void end_named(domain_entry* in, label_text text) noexcept {
  std::string_view const name = view_of(text);
  if (is_surplus_pop([&](range_stack& stack) { return end_through_named(stack, in, name); })) {
    warn_once(warning::no_such_push,
              {"dropped a pop_named of '", name, in != nullptr ? "@" : "", text_of(in),
               "': this thread has no open push of that name (further ones are not reported)"});
  }
}

X3D2_NVTX_DETAIL_END_HIDDEN
