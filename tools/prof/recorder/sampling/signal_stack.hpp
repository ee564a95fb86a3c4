// The memory that a thread's samples are taken in. The kernel's frame for a signal takes 3 to 11
// KiB, for which a small thread or a fiber has no room, so the handler runs on an alternate stack.
#pragma once

#include <csignal>

#include "recorder/sampling/mappings.hpp"

namespace x3d2::prof::recorder {

/// Only the pages that are touched take memory.
struct signal_memory {
  /// Large, since the program's own handlers run here too if they ask for an alternate stack and
  /// the thread has set none.
  alignas(64) std::array<char, 256U << 10> stack;
  scratch_buffer scratch;
  code_map code;

  /// Null if there is no memory.
  static signal_memory* create() noexcept;

  /// Both are for the thread that owns it.
  void destroy() noexcept;
  void use_unless_thread_has_a_stack() noexcept;

  bool is(stack_t const& alternate) const noexcept { return alternate.ss_sp == stack.data(); }
};

/// Whether a sample fits on the calling thread's alternate stack.
bool signal_stack_has_room() noexcept;

}  // namespace x3d2::prof::recorder
