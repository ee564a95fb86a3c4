// SPDX-License-Identifier: BSD-3-Clause
// What -finstrument-functions calls. Each instrumented module links its own hidden copy, so the
// addresses that it has looked up go when it is unloaded.
// This file has its own inline runtime, whatever the rest of the build uses.
#undef X3D2_NVTX_COMPILED

#include <x3d2/nvtx/detail/switch.h>

#define X3D2_NVTX_HOOK extern "C" __attribute__((visibility("hidden"), no_instrument_function))

// Off only under NVTX_DISABLE. The C library's empty hooks are called then.
#if X3D2_NVTX_DETAIL_ON
#include "symbols.hpp"

#include <x3d2/nvtx/detail/dispatch.hpp>

#include <cstdint>
#include <memory>
#include <new>
#include <string_view>

X3D2_NVTX_DETAIL_BEGIN_HIDDEN

namespace {

struct functions_domain {
  static constexpr char const* name = "functions";
};

constexpr table_limits function_limits{std::size_t{1} << 17U, ~std::size_t{} / 2, false};
entry_table functions;  // keyed by the bytes of the address; an entry's handle is its symbol

/// Null for a function that cannot be remembered.
symbol const* find_function(reentry_guard const& call, void const* const& address) {
  std::string_view const key{reinterpret_cast<char const*>(&address), sizeof address};
  table_entry* entry = find(functions, function_limits, nullptr, key);
  if (entry == nullptr && has_room(functions, function_limits, 0)) {
    os::uncancelled const meanwhile;
    // Outside the lock: this needs the loader's, whose holder may be waiting for ours.
    auto described = std::make_unique<symbol>(describe_function(call, address));
    spin_lock_guard const guard{call};
    entry = find(functions, function_limits, nullptr, key);
    if (entry == nullptr &&
        (entry = prepare(functions, function_limits, nullptr, key)) != nullptr) {
      entry->handle = described.release();
      publish(functions, function_limits, *entry);
    }
  }
  if (entry != nullptr) return static_cast<symbol const*>(entry->handle);
  warn_once(warning::too_many_functions,
            {"past 131,072 instrumented functions in one module, new ones are left out"});
  return nullptr;
}

/// The top bit keeps it apart from the tokens of scoped ranges.
token token_of(void const* function) noexcept {
  return token{reinterpret_cast<std::uintptr_t>(function) | std::uint64_t{1} << 63U};
}

frame const* innermost_function(range_stack const& stack) noexcept {
  return stack.latest([](frame const& open) { return open.stack_address != 0; });
}

/// Where a hook was called from.
struct position {
  std::uintptr_t stack_address;
  std::uint32_t code;  // the low half of the address
};

void end_through(range_stack& stack, frame const& outermost) noexcept {
  token const id = outermost.id;
  std::uint32_t const origin = outermost.origin;
  for (bool found = false; !found;) {
    frame const& open = *innermost_function(stack);
    found = open.id == id && open.origin == origin;
    stack.end(open);
  }
}

/// Ends the functions that left without their exit hook: through longjmp, or through an exception
/// under Clang. They lay deeper than `here`, or were entered just here. Any other at the same depth
/// may be one that the caller is inlined into.
void end_abandoned(range_stack& stack, position here) noexcept {
  for (frame const* open = nullptr;
       (open = innermost_function(stack)) != nullptr && open->stack_address < here.stack_address;) {
    stack.end(*open);
  }
  frame const* const earlier = stack.latest([&](frame const& open) {
    return open.stack_address > here.stack_address || open.origin == here.code;
  });
  if (earlier != nullptr && earlier->stack_address == here.stack_address) {
    end_through(stack, *earlier);
  }
}

void enter_function(void const* function, position here) noexcept {
  bool const sending = confirm_sending();
  domain_entry* const in = sending ? entry_of(tagged<functions_domain>{}) : nullptr;
  reentry_guard const call;
  // Inside an open range, an unsent call needs a frame too, or its exit would end an outer call.
  if (call.nested || (!sending && call.thread.depth == 0)) return;
  range_stack stack{call};
  end_abandoned(stack, here);
  if (!stack.reserve()) return;

  async_handle begun;
  try {
    symbol const* const found = sending ? find_function(call, function) : nullptr;
    if (found != nullptr && !found->name.empty()) {
      label_site const place{found->file.empty() ? nullptr : found->file.c_str(), found->line,
                             label_site::registered | label_site::lasting};
      site_key const key = key_of(in, {found->name.data(), found->name.size()}, place);
      begun = send_event(call, event_kind::push, {key, found->name, nullptr}).handle;
    }
  } catch (std::bad_alloc const&) {  // the call goes without a range
  }
  stack.add({token_of(function), in, here.stack_address, begun.sent, begun.closes_capture, false,
             here.code});
}

void leave_function(void const* function, position /*here*/) noexcept {
  reentry_guard const call;
  if (call.nested) return;
  range_stack stack{call};
  token const id = token_of(function);
  frame const* const leaving = stack.latest([&](frame const& open) { return open.id == id; });
  if (leaving != nullptr) end_through(stack, *leaving);
}

[[maybe_unused]] void catch_exception(void const* /*function*/, position here) noexcept {
  reentry_guard const call;
  range_stack stack{call};
  if (!call.nested) end_abandoned(stack, here);
}

// The linker may give us the user's instrumented copy of any inline function, the standard
// library's or our own, so nothing is called before this is set.
thread_local bool in_hook = false;

// The loader runs ifunc resolvers before the module is relocated, when neither a call to another
// module nor thread-local data works.
bool is_loaded = false;
__attribute__((constructor(101), no_instrument_function)) void note_loaded() { is_loaded = true; }

template <auto Hook>
__attribute__((no_instrument_function)) void run_hook(void const* function, void* stack,
                                                      void* code) noexcept {
  if (!__atomic_load_n(&is_loaded, __ATOMIC_ACQUIRE) || in_hook) return;
  in_hook = true;
  if (must_pair_pushes()) {
    Hook(function, {reinterpret_cast<std::uintptr_t>(stack),
                    static_cast<std::uint32_t>(reinterpret_cast<std::uintptr_t>(code))});
  }
  in_hook = false;
}

}  // namespace

// A hook's canonical frame address is its caller's stack pointer.
X3D2_NVTX_HOOK void __cyg_profile_func_enter(void* function, void* /*call_site*/) {
  run_hook<enter_function>(function, __builtin_dwarf_cfa(), __builtin_return_address(0));
}

X3D2_NVTX_HOOK void __cyg_profile_func_exit(void* function, void* /*call_site*/) {
  run_hook<leave_function>(function, nullptr, nullptr);
}

X3D2_NVTX_DETAIL_END_HIDDEN
#endif

#if defined(X3D2_NVTX_WRAP_CATCH)
// With --wrap=__cxa_begin_catch, the functions that an exception left end where it is caught.
extern "C" __attribute__((visibility("default"))) void* __real___cxa_begin_catch(void*) noexcept;

X3D2_NVTX_HOOK void* __wrap___cxa_begin_catch(void* exception) noexcept {
#if X3D2_NVTX_DETAIL_ON
  using namespace x3d2::nvtx::detail;
  run_hook<catch_exception>(nullptr, __builtin_dwarf_cfa(), __builtin_return_address(0));
#endif
  return __real___cxa_begin_catch(exception);
}
#endif
