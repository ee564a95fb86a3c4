// Copies what an unwinder needs of an interrupted thread. All of it is safe in a signal handler.
#pragma once

#include <ucontext.h>

#include "common/stack_format.hpp"
#include "recorder/sampling/mappings.hpp"

namespace x3d2::prof::recorder {

struct address_range {
  std::uintptr_t begin, end;
};

std::uintptr_t instruction_of(ucontext_t const& interrupted) noexcept;

/// Fills in the pointers. `into.thread` is the calling thread, which began on `own_stack`.
void copy_stack(sampling::stack_copy& into, ucontext_t const& interrupted, address_range own_stack,
                code_map const& code, scratch_buffer& scratch) noexcept;

}  // namespace x3d2::prof::recorder
