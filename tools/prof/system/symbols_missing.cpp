// Takes the place of symbols.cpp and unwinder.cpp where there is no libdw.
#include "system/symbols.hpp"
#include "system/unwinder.hpp"

namespace x3d2::prof {

class symbol_reader::module_index {};

bool const symbol_reader::is_available = false;
symbol_reader::symbol_reader(std::string const&) {}
symbol_reader::~symbol_reader() = default;
bool symbol_reader::has_unreadable_compression() const { return false; }
std::vector<source_frame> symbol_reader::frames_at(std::uint64_t) { return {}; }
std::vector<source_frame> symbol_reader::frames_at_file_offset(std::uint64_t) { return {}; }

class unwinder::session {};

unwinder::unwinder(module_finder const&) {}
unwinder::~unwinder() = default;
unwinder::stack unwinder::unwind(sampling::stack_copy const& copy) {
  return {{{0, static_cast<sampling::name_index>(copy.leaf.module)}}, false};
}

}  // namespace x3d2::prof
