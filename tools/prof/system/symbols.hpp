// From an address in a program or a library to its function and source line.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "model/source_frame.hpp"

namespace x3d2::prof {

/// Reads one module's symbols and debug information, also from a separate file on this machine.
/// A module that cannot be read has none.
class symbol_reader {
 public:
  /// False if x3d2-prof was built without libdw. Nothing is found then.
  static bool const is_available;

  explicit symbol_reader(std::string const& module);
  ~symbol_reader();

  /// Whether the module has debug information, compressed in a way that this libdw cannot undo.
  bool has_unreadable_compression() const;

  /// The function at an address as addr2line takes it, then each that it was inlined into. Without
  /// debug information there is one frame, with no line; without a symbol either, there is none.
  std::vector<source_frame> frames_at(std::uint64_t address);
  std::vector<source_frame> frames_at_file_offset(std::uint64_t offset);

 private:
  class module_index;
  std::unique_ptr<module_index> index_;
};

}  // namespace x3d2::prof
