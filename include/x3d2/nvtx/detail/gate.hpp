// Each module keeps one byte, its gate, that sums up the process's switch and its own tool. The
// process lists the modules, so that flipping the switch can rewrite every gate.
#pragma once

#include <x3d2/nvtx/tool.h>
#include <x3d2/nvtx/detail/capture.hpp>
#include <x3d2/nvtx/detail/exclusion.hpp>
#include <x3d2/nvtx/detail/nvtx_table.hpp>
#include <x3d2/nvtx/detail/settings.hpp>
#include <x3d2/nvtx/detail/state.hpp>
#include <x3d2/nvtx/detail/warn.hpp>

#include <dlfcn.h>

#include <atomic>
#include <cstdlib>

X3D2_NVTX_DETAIL_BEGIN_HIDDEN

X3D2_NVTX_DETAIL_INLINE bool may_be_active() noexcept {
  return this_module.current_gate.load(std::memory_order_relaxed) >= gate::undecided;
}

X3D2_NVTX_DETAIL_INLINE bool must_count_pushes() noexcept {
  return this_module.current_gate.load(std::memory_order_relaxed) != gate::asleep;
}

inline gate gate_for(module_state const& member, bool on) noexcept {
  bool const started = member.nvtx_start == progress::done;
  if (started && !member.has_tool) return process().has_tool ? gate::counting : gate::asleep;
  if (!on) return gate::counting;
  return started ? gate::open : gate::undecided;
}

/// The caller holds the process's lock. Repeats if a signal handler flips the switch meanwhile.
X3D2_NVTX_DETAIL_COLD void update_gates() noexcept {
  bool on = false;
  do {
    on = switched_on();
    for (module_state* member = process().modules; member != nullptr; member = member->next) {
      member->current_gate = gate_for(*member, on);
    }
  } while (on != switched_on());
}

X3D2_NVTX_DETAIL_OUTLINE void set_switch(bool on) noexcept {
  visit const call;
  hold const guard{call};
  process().position = on ? switch_position::on : switch_position::off;
  update_gates();
}

inline void join_process(visit const& call) noexcept {
  hold const guard{call};
  read_settings();
  if (!this_module.joined && !this_module.unloading) {
    this_module.next = process().modules.load();
    process().modules = &this_module;
  }
  this_module.joined = true;
  update_gates();
}

/// NVTX has loaded the tool already. This only asks it for one more symbol.
inline x3d2_nvtx_tool_site_fn* find_site_listener() noexcept {
  char const* const path = std::getenv("NVTX_INJECTION64_PATH");
  void* const tool = path != nullptr ? dlopen(path, RTLD_LAZY | RTLD_NOLOAD) : nullptr;
  void* const listener = tool != nullptr ? dlsym(tool, X3D2_NVTX_TOOL_SITE_SYMBOL) : nullptr;
  if (path != nullptr && listener == nullptr) dlerror();  // leave no error of ours behind
  return reinterpret_cast<x3d2_nvtx_tool_site_fn*>(listener);
}

X3D2_NVTX_DETAIL_COLD void start_nvtx(visit const& call) noexcept {
  nvtxInitialize(nullptr);
  tool_slots const slots = read_tool_slots();
  if (!slots.attached) return;
  x3d2_nvtx_tool_site_fn* const listener = find_site_listener();

  hold const guard{call};
  process_state& shared = process();
  if (!shared.has_tool) {
    shared.tool_pop = reinterpret_cast<any_function>(slots.pop);
    shared.tool_end = reinterpret_cast<any_function>(slots.end);
    shared.tell_site = listener;
    shared.has_tool = true;
  }
  this_module.has_tool = true;
}

/// Always right by itself: the gate only saves the call.
X3D2_NVTX_DETAIL_COLD bool decide_gate() noexcept {
  visit const call;
  if (call.nested) return false;
  if (!this_module.joined) join_process(call);
  if (!switched_on()) return false;
  if (this_module.nvtx_start != progress::done) {
    if (!start_once(call, this_module.nvtx_start, [&] { start_nvtx(call); })) {
      warn_once(warning::start_unfinished,
                {"ranges are dropped while NVTX's start-up is unfinished: it has stalled, or this "
                 "process was forked in the middle of it"});
      return false;
    }
    hold const guard{call};
    update_gates();
  }
  return this_module.has_tool;
}

inline bool is_active() noexcept {
  gate const current = this_module.current_gate.load(std::memory_order_acquire);
  return current == gate::open || (current == gate::undecided && decide_gate());
}

X3D2_NVTX_DETAIL_OUTLINE bool confirm_active() noexcept { return is_active(); }

/// On dlclose or at exit. Annotations still work afterwards, through `decide_gate`.
X3D2_NVTX_DETAIL_COLD void leave_process() noexcept {
  if (this_module.unloading.exchange(true)) return;
  visit const call;
  hold const guard{call};
  for (auto* link = &process().modules; *link != nullptr; link = &link->load()->next) {
    if (*link == &this_module) {
      *link = this_module.next.load();
      break;
    }
  }
  this_module.current_gate = gate::undecided;
  // The loader keeps the module that owns the shared state for as long as any other uses it.
  if (process().this_thread == &thread_state_here) finish_capture();
}

__attribute__((destructor)) static void on_unload() noexcept { leave_process(); }

X3D2_NVTX_DETAIL_END_HIDDEN
