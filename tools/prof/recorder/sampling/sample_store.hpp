// Counts samples into the run's sample file. All of it is safe in a signal handler.
#pragma once

#include <string_view>

#include "common/stack_format.hpp"

namespace x3d2::prof::recorder {

struct node;

template <unsigned Bits>
inline constexpr std::uint64_t mask = (std::uint64_t{1} << Bits) - 1;

/// An instruction, in terms that hold in every process.
struct code_address {
  sampling::name_index module;
  std::uint64_t file_offset;
};

struct sample {
  node const* range;  ///< Null outside all ranges.
  bool other_threads;
  code_address where;
  bool system_time;  ///< The thread was in the kernel, and returns to `where`.
};

/// `path` ends in a null character.
sampling::name_index store_module(sampling::file& into, std::string_view path) noexcept;

sampling::name_index store_launcher(sampling::stack_tables& into,
                                    std::string_view variables) noexcept;

sampling::place store_samples(sampling::file& into, sample const& taken,
                              std::uint64_t count) noexcept;

/// Has `fill` write a slot for the command to unwind, if one is free.
template <class Fill>
void store_stack(sampling::stack_tables& into, Fill fill) noexcept {
  for (std::size_t index = 0; index < into.slots.size(); ++index) {
    sampling::slot_state& state = into.slot_states[index];
    sampling::slot_state found = live::observe(state);
    if (found == sampling::slot_free &&
        __atomic_compare_exchange_n(&state, &found, sampling::slot_claimed, false, __ATOMIC_ACQUIRE,
                                    __ATOMIC_RELAXED)) {
      fill(into.slots[index]);
      return live::publish(state, sampling::slot_filled);
    }
  }
}

}  // namespace x3d2::prof::recorder
