// SPDX-License-Identifier: BSD-3-Clause
// A module's life: it joins the process, starts NVTX, and leaves. Its gate sums up the process's
// switch and its own tool; the process lists its modules, so that a flip can rewrite every gate.
#pragma once

#include <x3d2/nvtx/detail/runtime/variables.hpp>

#include <cstdint>

X3D2_NVTX_DETAIL_BEGIN_HIDDEN

inline gate gate_for(module_state const& member, bool on) noexcept {
  bool const started = member.nvtx_start == progress::done;
  if (started && !member.has_tool) return process().has_tool ? gate::counting : gate::asleep;
  if (!on) return member.expects_no_tool && !process().has_tool ? gate::asleep : gate::counting;
  return started ? gate::open : gate::undecided;
}

/// The caller holds the process's lock. Repeats if a signal handler flips the switch meanwhile.
X3D2_NVTX_DETAIL_RARE void update_gates() noexcept {
  bool on = false;
  do {
    on = switched_on();
    for (module_state* member = process().modules; member != nullptr; member = member->next) {
      member->current_gate = gate_for(*member, on);
    }
  } while (on != switched_on());
}

/// This and the next need the process's lock.
inline void list_module(module_state& member) noexcept {
  if (!member.joined && !member.unloading) {
    member.next = process().modules.load();
    process().modules = &member;
  }
  member.joined = true;
  update_gates();
}

inline void unlist_module(module_state& member) noexcept {
  for (auto* link = &process().modules; *link != nullptr; link = &link->load()->next) {
    if (*link == &member) {
      *link = member.next.load();
      break;
    }
  }
  member.current_gate = gate::undecided;
}

/// With the process's lock held. A forked child leaves this to its parent.
X3D2_NVTX_DETAIL_RARE void finish_process(reentry_guard const& call) noexcept {
  bool const annotated = process().variables_read;
  read_variables();
  if (process().capture.reading_process != static_cast<long>(os::process_id())) return;
  finish_capture(call, annotated);
  report_unmatched_filter_entries();
}

/// When the module is unloaded, or at exit. Annotations still work afterwards, through
/// `decide_gate`.
X3D2_NVTX_DETAIL_RARE void leave_process() noexcept {
  if (this_module.unloading.exchange(true)) return;
  reentry_guard const call;
  spin_lock_guard const guard{call, process().lock, os::unload_patience_ms};
  unlist_module(this_module);
  // The loader keeps the module that owns the shared state for as long as any other uses it.
  if (owns_process_state() && !guard.gave_up()) finish_process(call);
}

// Every way into the runtime reaches `leave_at_unload`, which does nothing but make the compiler
// emit a hook. On ELF a file that uses none of them therefore has no hook, and no code.
#if defined(__ELF__)
static inline void leave_at_unload() noexcept {
  // The priority is one that compilers leave unused. It runs after the module's plain destructors.
  __attribute__((section(".fini_array.65535"))) static void (*hook)() = &leave_process;
  __asm__ volatile("" : : "r"(&hook));
}
#else
inline void leave_at_unload() noexcept {}
#if defined(__GNUC__)
__attribute__((destructor)) static void on_unload() noexcept { leave_process(); }
#else
struct unload_hook {
  ~unload_hook() { leave_process(); }
};
inline unload_hook on_unload;
#endif
#endif

/// False if NVTX would find no tool in either place where it looks. This does not start it.
inline bool may_find_tool() noexcept {
#if defined(NVTX_SUPPORT_STATIC_INJECTION_LIBRARY)
#if NVTX_SUPPORT_STATIC_INJECTION_LIBRARY
  if (InitializeInjectionNvtx2_fnptr != nullptr) return true;
#endif
  return os::variable(sizeof(void*) == 4 ? "NVTX_INJECTION32_PATH" : "NVTX_INJECTION64_PATH") !=
         nullptr;
#else
  return true;
#endif
}

X3D2_NVTX_DETAIL_RARE void join_process(reentry_guard const& call) noexcept {
  leave_at_unload();
  spin_lock_guard const guard{call};
  read_variables();
  if (!switched_on() && !process().has_tool && !may_find_tool()) {
    // Pushes need no count, since they lie below all that a later tool will see. Their pops would
    // seem surplus then, so none is reported.
    this_module.expects_no_tool = true;
    is_first(warning::surplus_pop);
    is_first(warning::no_such_push);
  }
  list_module(this_module);
}

/// The tool's function for call sites, if it has one. Set before this module's gate opens.
inline x3d2_nvtx_tool_register_fn* register_site = nullptr;

/// How many call sites the process had listed when this module started.
inline std::uint32_t sites_before_start = 0;

struct tool_slots {
  bool attached;
  pop_function pop;
  end_function end;
};

/// The one place that reads NVTX's private table: no public call says whether a tool is attached.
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

/// Runs one of NVTX's start-ups, whose own lock is unsound through CUDA 12.8, on one thread only.
/// False if NVTX may not be called: this process was forked in the middle of it, or it has stalled,
/// as when it waits for the loader's lock and the caller holds that.
template <class Start>
bool start_once(reentry_guard const& call, atomic<progress>& state, Start start) noexcept {
  if (state.load_acquire() == progress::done) return true;
  constexpr std::uint32_t patience_ms = 10000;
  spin_lock_guard const guard{call, this_module.start_lock,
                              this_module.start_stalled ? 0 : patience_ms};
  if (guard.gave_up()) {
    this_module.start_stalled = true;
  } else if (state == progress::not_begun) {
    state = progress::begun;
    start();
    state = progress::done;
  }
  return state == progress::done;
}

X3D2_NVTX_DETAIL_RARE void start_nvtx(reentry_guard const& call) noexcept {
  nvtxInitialize(nullptr);
  tool_slots const slots = read_tool_slots();
  if (!slots.attached) return;
  module_constants = os::constants_of_this_module();
  any_function const tell_site = os::find_tool_function(X3D2_NVTX_TOOL_SITE_SYMBOL);
  register_site = reinterpret_cast<x3d2_nvtx_tool_register_fn*>(
      os::find_tool_function(X3D2_NVTX_TOOL_REGISTER_SYMBOL));

  spin_lock_guard const guard{call};
  process_state& state = process();
  if (!state.has_tool) {
    state.tool_pop = reinterpret_cast<any_function>(slots.pop);
    state.tool_end = reinterpret_cast<any_function>(slots.end);
    state.tell_site = reinterpret_cast<x3d2_nvtx_tool_site_fn*>(tell_site);
    state.has_tool = true;
  }
  this_module.has_tool = true;
  add_extension();
  if (process_extension const* const lists = extension()) sites_before_start = lists->site_count;
}

X3D2_NVTX_DETAIL_RARE bool start_module(reentry_guard const& call) noexcept {
  if (!start_once(call, this_module.nvtx_start, [&] { start_nvtx(call); })) {
    warn_once(warning::start_unfinished,
              {"ranges are dropped while NVTX's start-up is unfinished: it has stalled, or this "
               "process was forked in the middle of it"});
    return false;
  }
  spin_lock_guard const guard{call};
  update_gates();
  return true;
}

/// Always right by itself: the gate only saves the call.
X3D2_NVTX_DETAIL_ENTRY bool decide_gate() noexcept {
  reentry_guard const call;
  if (call.nested) return false;
  if (!this_module.joined) join_process(call);
  return switched_on() && (this_module.nvtx_start == progress::done || start_module(call)) &&
         this_module.has_tool;
}

/// As `is_sending`, and what another thread did to start NVTX is then visible to this one.
X3D2_NVTX_DETAIL_INLINE bool confirm_sending() noexcept {
  gate const current = this_module.current_gate.load_acquire();
  return current == gate::open || (current == gate::undecided && decide_gate());
}

X3D2_NVTX_DETAIL_ENTRY bool switch_is_on() noexcept {
  leave_at_unload();
  return switched_on();
}

X3D2_NVTX_DETAIL_ENTRY void set_switch(bool on) noexcept {
  leave_at_unload();
  reentry_guard const call;
  spin_lock_guard const guard{call};
  process().position = on ? switch_position::on : switch_position::off;
  update_gates();
}

X3D2_NVTX_DETAIL_ENTRY domain_entry* find_domain(label_text name) noexcept {
  leave_at_unload();
  return name.data != nullptr ? domain_named(view_of(name)) : nullptr;
}

X3D2_NVTX_DETAIL_END_HIDDEN
