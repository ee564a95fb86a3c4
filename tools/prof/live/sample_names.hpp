// Reads the names in the sample file, which the program may be writing or may have damaged.
#pragma once

#include <optional>

#include "common/sample_format.hpp"
#include "model/row_tree.hpp"

namespace x3d2::prof {

/// Nothing for an entry that found no room, or whose writer was killed.
template <class Table>
std::optional<label> name_at(Table const& table, sampling::name_index index) {
  if (index >= table.entries.size()) return {};
  sampling::name_entry const& entry = table.entries[index];
  if (live::observe(entry.complete) == 0) return {};
  if (std::uint64_t{entry.offset} + entry.domain_length + entry.length > table.text.size())
    return {};
  char const* const text = table.text.data() + entry.offset;
  return label{{text, entry.domain_length}, {text + entry.domain_length, entry.length}};
}

/// Whether a module's file is still the one that ran.
inline bool is_unchanged(sampling::file const& file, sampling::name_index module) {
  auto const path = name_at(file.modules, module);
  if (!path || path->name.rfind('/', 0) != 0) return false;
  std::uint64_t const stamp = sampling::file_stamp(path->name.c_str());
  return stamp != 0 && stamp == file.modules.entries[module].detail;
}

}  // namespace x3d2::prof
