// What symbols.cpp and unwinder.cpp both need of a module that libdw has opened.
#pragma once

#include <elfutils/libdwfl.h>

#include <optional>

#include "system/address_map.hpp"

namespace x3d2::prof {

/// Its addresses are those at which the module was placed.
class elf_index {
 public:
  struct function {
    char const* name;
    std::uint64_t file_offset;
  };

  /// `module` may be null.
  explicit elf_index(Dwfl_Module* module);

  std::optional<std::uint64_t> address_of(std::uint64_t file_offset);
  function const* function_at(std::uint64_t address) { return functions_.find(address); }

 private:
  address_map<std::uint64_t> segments_;  ///< From a file offset to what must be added to it.
  address_map<function> functions_;
};

/// libdw's own search would also ask debuginfod servers, and a compute node would wait in vain.
int find_local_debug_file(Dwfl_Module* module, void** data, char const* name, Dwarf_Addr base,
                          char const* file, char const* link, GElf_Word checksum, char** found);

/// Whether the module, or its separate debug file, has a compressed section of debug information.
bool has_compressed_debug_info(Dwfl_Module* module);

}  // namespace x3d2::prof
