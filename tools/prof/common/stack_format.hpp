// The part of the sample file that holds call stacks. Any change needs a new live version.
//
// Nothing is unwound inside the program, where a lock may be held or a table be wrong. The signal
// handler leaves what an unwinder needs in a slot. The command unwinds that, counts the stack, and
// frees the slot.
#pragma once

#include "common/sample_format.hpp"

namespace x3d2::prof::sampling {

/// How far up from the stack pointer a stack is copied.
inline constexpr std::size_t most_stack_bytes = 512U << 10;

/// A register or a word of the stack that points at code or into the copied part of the stack. An
/// unwinder needs no others, so the program's data stays in the program.
struct pointer {
  std::uint64_t offset : offset_bits;  ///< In the module's file, or in the copied part.
  std::uint64_t module : module_bits;
  std::uint64_t is_code : 1;
  std::uint64_t position : 16;  ///< DWARF's number of the register, or the index of the word.
};
static_assert(most_stack_bytes / sizeof(std::uint64_t) == 1U << 16);

/// DWARF's numbers, of which the last is taken for the instruction pointer.
#if defined(__x86_64__)
inline constexpr unsigned register_count = 17, stack_register = 7;
#elif defined(__aarch64__)
inline constexpr unsigned register_count = 33, stack_register = 31;
#else
inline constexpr unsigned register_count = 1, stack_register = 0;  // Every stack is cut short.
#endif

struct sampled_thread {
  std::int32_t process, thread;
  name_index launcher;  ///< In `launchers`.
  std::array<char, 16> name;
};

struct stack_copy {
  place leaf;
  std::uint64_t count;
  sampled_thread thread;
  std::uint16_t registers, words;      ///< How many of `pointers` are of each.
  std::array<pointer, 1018> pointers;  ///< The registers, then the words, by position.
};

enum slot_state : std::uint32_t { slot_free, slot_claimed, slot_filled };

/// The parents of the outermost functions. The second stands for callers that were not found.
inline constexpr std::uint32_t whole_stack = 0, cut_stack = 1, first_call = 2;

/// A function, under the calls that led to it.
struct call {
  std::uint64_t function_offset;  ///< Where it begins in the module's file. Zero without a symbol.
  name_index module;
  std::uint32_t parent;
};

struct stack_tally {
  std::uint32_t innermost_call;
  std::uint16_t thread;  ///< Past the end of `threads` if that had no room.
  std::uint16_t path : path_bits;
  std::uint16_t other_threads : 1;
  std::uint16_t system_time : 1;
  std::uint64_t count;
};

/// Only the command writes one. It publishes `used` after the entry.
template <class Entry, std::size_t Size>
struct growing_list {
  std::uint32_t used;
  std::array<Entry, Size> entries;
};

struct stack_tables {
  name_table<1U << 11, 256U << 10> launchers;  ///< The text that placement_from() takes.
  std::array<slot_state, 1024> slot_states;
  std::array<stack_copy, 1024> slots;

  growing_list<sampled_thread, 1024> threads;
  growing_list<call, 1U << 17> calls;  ///< The index of the first is `first_call`.
  growing_list<stack_tally, 1U << 17> tallies;
};

/// The file of an earlier release ends after `counts`.
struct file_with_stacks {
  file counts;
  stack_tables stacks;
};

}  // namespace x3d2::prof::sampling
