// SPDX-License-Identifier: BSD-3-Clause
// What the modules of a process share through the symbol `x3d2_nvtx_process_v1`. They may be built
// with other releases, compilers and standard libraries, so this is plain data, and no field may
// ever move or change its meaning.
#pragma once

#include <x3d2/nvtx/tool.h>
#include <x3d2/nvtx/detail/plain_data.hpp>
#include <x3d2/nvtx/detail/runtime/atomic.hpp>
#include <x3d2/nvtx/detail/runtime/os.hpp>

#include <cstddef>
#include <cstdint>

X3D2_NVTX_DETAIL_BEGIN_PUBLIC
namespace detail {

/// Its text follows it in memory, with a terminator.
struct table_entry {
  X3D2_NVTX_DETAIL_INLINE table_entry() noexcept = default;  // so that no module exports it

  std::uint64_t hash{};
  domain_entry* domain{};
  std::size_t size{};
  std::uint32_t argb{};
  bool passes{};
  bool is_capture_target{};
  atomic<bool> has_handle{};
  atomic<bool> has_counter_id{};
  void* handle{};  // from NVTX: the registered string or the domain
  std::uint64_t counter_id{};
};

}  // namespace detail
X3D2_NVTX_DETAIL_END_PUBLIC
X3D2_NVTX_DETAIL_BEGIN_HIDDEN

using name_entry = table_entry;

struct shared_text {
  std::size_t size;
  char const* data;
};

struct entry_table {
  atomic<atomic<table_entry*>*> slots{};
  atomic<std::size_t> count{};
  atomic<std::size_t> bytes{};
};

/// An open push/pop range.
struct frame {
  token id;  // none for a manual push
  domain_entry* domain;
  std::uintptr_t stack_address;  // of an instrumented function, else zero
  bool sent;
  bool closes_capture;
  bool ended;            // by the program, and waiting for an inner range
  std::uint32_t origin;  // where an instrumented function's hook ran, else see call_sites.hpp
};

struct thread_state {
  static constexpr std::uint32_t inline_capacity = 128;

  bool busy;
  std::uint32_t number;
  int* error_number;  // errno, without a call
  std::uint64_t last_token;
  std::uint32_t depth;
  std::uint32_t ended_frames;
  std::uint64_t pushes_below_stack;  // not sent, and made while no frame was open
  std::uint64_t pushes_past_limit;
  std::uint32_t capacity;
  frame* frames;  // the inline ones, or more on the heap
};

/// What lies at the address of every `thread_state` that can hold frames.
struct thread_storage {
  thread_state state;
  frame inline_frames[thread_state::inline_capacity];
};

enum class progress : std::uint8_t { not_begun, begun, done };

using lock_word = atomic<std::uint64_t>;  // the owner's process id and thread number, or zero

/// One executable or shared library.
struct module_state {
  atomic<gate> current_gate{gate::undecided};
  atomic<bool> joined{};
  atomic<bool> unloading{};
  atomic<bool> has_tool{};
  atomic<bool> start_stalled{};
  atomic<progress> nvtx_start{};
  atomic<progress> counter_start{};
  atomic<bool> expects_no_tool{};  // false in a module of release 1.1 or earlier
  lock_word start_lock{};
  atomic<module_state*> next{};
};

struct capture_state {
  // The variable, and what `parse_capture` made of it.
  shared_text setting{};
  shared_text name{};
  shared_text domain{};
  bool any_domain = true;
  char const* target_fault = nullptr;
  std::uint64_t first = 1;
  std::uint64_t last = ~std::uint64_t{};
  char const* fault = nullptr;

  long reading_process = 0;
  atomic<std::uint64_t> entries{};
  atomic<bool> done_counting{};
  atomic<bool> is_open{};
  void* domain_handle = nullptr;
  std::uint64_t range_id = 0;
};

enum class switch_position : std::uint8_t { unread, on, off };

/// The bits of `process_state::warnings_given`.
enum class warning : std::uint8_t {
  surplus_pop,
  wrong_thread,
  too_deep,
  too_many_names,
  too_many_domains,
  too_many_functions,
  not_a_number,
  start_unfinished,
  too_many_sites,
  too_many_categories,
  outlived,
  left_open,
  no_such_push,
  too_many_schemas
};

/// A module's store of zeroed memory, which is handed out and never given back. Pages that are not
/// touched cost nothing, and it is too small to become a huge page.
struct module_memory {
  static constexpr std::size_t domain_slot_count = 8192;
#if defined(__ELF__)
  static constexpr std::size_t capacity = std::size_t{1920} << 10U;
#else
  static constexpr std::size_t capacity = 4096;  // it takes room in the file
#endif

  atomic<table_entry*> domain_slots[domain_slot_count];
  atomic<std::size_t> used;
  char bytes[capacity];
};

struct process_state {
  X3D2_NVTX_DETAIL_INLINE constexpr process_state(thread_state& (*owned_thread)() noexcept,
                                                  module_memory& owned_memory) noexcept
      : this_thread{owned_thread}, domains{{owned_memory.domain_slots}} {}

  // Through a pointer, so that all modules use the thread states of the one that owns this.
  thread_state& (*this_thread)() noexcept;
  atomic<switch_position> position{};
  atomic<std::uint32_t> threads_seen{};
  atomic<std::uint32_t> warnings_given{};
  lock_word lock{};
  atomic<module_state*> modules{};

  bool variables_read = false;
  // Whether `domains.slots` is the start of the owner's `module_memory`. False through release 1.1.
  bool has_memory = true;
  shared_text filter{};
  capture_state capture{};

  entry_table names{};
  entry_table domains{};

  // From the first module that found a tool. A module with none closes ranges through these.
  atomic<bool> has_tool{};
  any_function tool_pop = nullptr;
  any_function tool_end = nullptr;
  x3d2_nvtx_tool_site_fn* tell_site = nullptr;
};

/// A call site of any module. Its name and its file may each be null.
struct site_entry {
  name_entry* name;
  char const* file;
  unsigned line;
};

/// What has been added since release 1.0, whose modules do not know it. All zero, it is empty.
struct process_extension {
  static constexpr std::uint32_t most_sites = (1U << 14U) - 1;

  entry_table texts;  // the sites' files, and the categories that have a name
  atomic<std::uint64_t> matched_filter_entries;
  atomic<std::uint32_t> site_count;
  atomic<site_entry const*> sites[most_sites + 1];  // by number, from 1
};

#if UINTPTR_MAX == UINT64_MAX
#define X3D2_NVTX_DETAIL_PIN(type, member, offset) static_assert(offsetof(type, member) == (offset))
X3D2_NVTX_DETAIL_PIN(table_entry, size, 16);
X3D2_NVTX_DETAIL_PIN(table_entry, has_counter_id, 31);
X3D2_NVTX_DETAIL_PIN(table_entry, counter_id, 40);
X3D2_NVTX_DETAIL_PIN(shared_text, data, 8);
X3D2_NVTX_DETAIL_PIN(frame, ended, 26);
X3D2_NVTX_DETAIL_PIN(frame, origin, 28);
X3D2_NVTX_DETAIL_PIN(thread_state, depth, 24);
X3D2_NVTX_DETAIL_PIN(thread_state, ended_frames, 28);
X3D2_NVTX_DETAIL_PIN(thread_state, capacity, 48);
X3D2_NVTX_DETAIL_PIN(thread_storage, inline_frames, 64);
X3D2_NVTX_DETAIL_PIN(module_state, counter_start, 6);
X3D2_NVTX_DETAIL_PIN(module_state, expects_no_tool, 7);
X3D2_NVTX_DETAIL_PIN(module_state, next, 16);
X3D2_NVTX_DETAIL_PIN(capture_state, first, 64);
X3D2_NVTX_DETAIL_PIN(capture_state, entries, 96);
X3D2_NVTX_DETAIL_PIN(capture_state, range_id, 120);
X3D2_NVTX_DETAIL_PIN(process_state, lock, 24);
X3D2_NVTX_DETAIL_PIN(module_memory, bytes, 65544);
X3D2_NVTX_DETAIL_PIN(process_state, has_memory, 41);
X3D2_NVTX_DETAIL_PIN(process_state, filter, 48);
X3D2_NVTX_DETAIL_PIN(process_state, names, 192);
X3D2_NVTX_DETAIL_PIN(process_state, has_tool, 240);
X3D2_NVTX_DETAIL_PIN(process_state, tell_site, 264);
X3D2_NVTX_DETAIL_PIN(site_entry, line, 16);
X3D2_NVTX_DETAIL_PIN(process_extension, sites, 40);
#undef X3D2_NVTX_DETAIL_PIN
static_assert(sizeof(table_entry) == 48 && sizeof(frame) == 32 && sizeof(thread_storage) == 4160 &&
              sizeof(module_state) == 24 && sizeof(process_state) == 272);
#endif

X3D2_NVTX_DETAIL_END_HIDDEN
