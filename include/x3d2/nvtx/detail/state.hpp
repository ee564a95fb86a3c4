// All that the library remembers, by process, by module and by thread. It is initialised at compile
// time and never destroyed, so it is valid in every constructor and destructor.
//
// Modules built against different releases share `x3d2_nvtx_process_v1`. A change to the layout or
// meaning of anything that it reaches needs a new version in that name.
#pragma once

#include <x3d2/nvtx/tool.h>
#include <x3d2/nvtx/detail/capture_spec.hpp>
#include <x3d2/nvtx/detail/config.hpp>
#include <x3d2/nvtx/detail/handles.hpp>

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <string_view>

X3D2_NVTX_DETAIL_BEGIN_PUBLIC
namespace detail {

/// Its text follows it in memory, with a terminator.
struct record {
  std::uint64_t hash;
  record* domain;
  std::size_t size;
  std::uint32_t argb;
  bool passes;
  bool is_capture_target;
  std::atomic<bool> has_handle;
  std::atomic<bool> has_counter_id;
  void* handle;  // from NVTX: the registered string or the domain
  std::uint64_t counter_id;
};

}  // namespace detail
X3D2_NVTX_DETAIL_END_PUBLIC
X3D2_NVTX_DETAIL_BEGIN_HIDDEN

struct record_table {
  std::atomic<std::atomic<record*>*> slots{};
  std::atomic<std::size_t> count{};
  std::atomic<std::size_t> bytes{};
};

struct frame {
  token id;  // none for a manual push
  record* domain;
  std::uintptr_t stack_address;  // of an instrumented function, else zero
  bool sent;
  bool closes_capture;
  bool ended;                     // by the program, and waiting for an inner range
  std::uint32_t entry_point = 0;  // of an instrumented function: where in the code its hook ran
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
  frame inline_frames[inline_capacity];
};

/// What an annotation does at its call site, in an order that one comparison can test.
enum class gate : std::uint8_t {
  asleep,     // nothing: no module has a tool
  counting,   // nothing, but push and pop pair up
  undecided,  // ask `decide_gate`
  open
};

enum class progress : std::uint8_t { not_begun, begun, done };

using lock_word = std::atomic<std::uint64_t>;

/// One executable or shared library.
struct module_state {
  std::atomic<gate> current_gate{gate::undecided};
  std::atomic<bool> joined{};
  std::atomic<bool> unloading{};
  std::atomic<bool> has_tool{};
  std::atomic<bool> start_stalled{};
  std::atomic<progress> nvtx_start{};
  std::atomic<progress> counter_start{};
  lock_word start_lock{};
  std::atomic<module_state*> next{};
};

struct capture_state {
  std::string_view setting;
  capture_spec spec;
  long reading_process = 0;
  std::atomic<std::uint64_t> entries{};
  std::atomic<bool> done_counting{};
  std::atomic<bool> is_open{};
  void* domain_handle = nullptr;
  std::uint64_t range_id = 0;
};

enum class switch_position : std::uint8_t { unread, on, off };

using any_function = void (*)();

inline thread_state& thread_state_here() noexcept {
  static thread_local thread_state state;
  return state;
}

struct process_state {
  // Through a pointer, so that all modules use the thread-local storage of the one that owns this.
  thread_state& (*this_thread)() noexcept = &thread_state_here;
  std::atomic<switch_position> position{};
  std::atomic<std::uint32_t> threads_seen{};
  std::atomic<std::uint32_t> warnings_given{};
  lock_word lock{};
  std::atomic<module_state*> modules{};

  bool settings_read = false;
  std::string_view filter;
  capture_state capture;

  record_table names;
  record_table domains;

  // From the first module that found a tool. A module with none closes ranges through these.
  std::atomic<bool> has_tool{};
  any_function tool_pop = nullptr;
  any_function tool_end = nullptr;
  x3d2_nvtx_tool_site_fn* tell_site = nullptr;
};

inline module_state this_module;

extern "C" {
__attribute__((visibility("default"))) inline process_state x3d2_nvtx_process_v1;
}

inline process_state& process() noexcept { return x3d2_nvtx_process_v1; }

X3D2_NVTX_DETAIL_END_HIDDEN
