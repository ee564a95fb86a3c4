// Finds the module that holds an instruction. All of it is safe in a signal handler.
#pragma once

#include <optional>

#include "recorder/sampling/sample_store.hpp"

namespace x3d2::prof::recorder {

/// The process's executable mappings, by address. All zero bytes at first.
struct code_map {
  struct mapping {
    std::uint64_t begin, end, file_offset, module;
  };
  struct summary {
    std::uint64_t size, hash;
    std::uint64_t unloads;  ///< How many libraries had been unloaded when it was read.
  };

  std::uint64_t version;  ///< Of the process's map, when this was copied from it or to it.
  summary of;
  std::array<mapping, 2048> mappings;

  std::optional<code_address> find(std::uint64_t address) const noexcept;
};

using scratch_buffer = std::array<std::uint64_t, 2048>;

/// Brings a thread's own map up to date, so that it holds `instruction`. It reads /proc/self/maps
/// if no other thread has: the loader's list has a lock, which the interrupted thread may hold.
void update(code_map& own, std::uintptr_t instruction, sampling::file& modules_in,
            scratch_buffer& scratch) noexcept;

/// After a library is unloaded, another may take its addresses.
void forget_mappings() noexcept;

/// In a forked child, the thread that was changing the process's map is gone.
void reset_mappings_in_child() noexcept;

}  // namespace x3d2::prof::recorder
