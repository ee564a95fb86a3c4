#include "system/symbols.hpp"

#include <optional>

#include "functions/demangle.hpp"
#include "model/function_name.hpp"
#include "system/debug_info.hpp"
#include "system/elf_index.hpp"

namespace x3d2::prof {
namespace {

std::string readable(std::string_view symbol, std::string_view file) {
  std::string_view const unversioned = symbol.substr(0, symbol.find('@'));
  return brief_name(nvtx::demangling::readable_name<std::string>(unversioned, file));
}

constexpr Dwfl_Callbacks callbacks{nullptr, find_local_debug_file, dwfl_offline_section_address,
                                   nullptr};

}  // namespace

class symbol_reader::module_index {
 public:
  // The module is placed at its own addresses, so that no bias comes between.
  explicit module_index(std::string const& path)
      : module_{dwfl_report_elf(session_.get(), "", path.c_str(), -1, 0, true)} {
    dwfl_report_end(session_.get(), nullptr, nullptr);
  }

  std::optional<std::uint64_t> address_of(std::uint64_t file_offset) {
    return elf_.address_of(file_offset);
  }

  bool has_unreadable_compression() const { return !dwarf_ && has_compressed_debug_info(module_); }

  std::vector<source_frame> frames_at(std::uint64_t address) {
    std::vector<source_frame> frames = debug_info_.frames_at(address - debug_bias_);
    for (source_frame& frame : frames) frame.function = readable(frame.function, frame.file);
    // The symbol names a function alike with debug information and without. But it lacks the
    // module of a contained procedure.
    if (auto const* const symbol = elf_.function_at(address)) {
      source_frame& outermost = frames.empty() ? frames.emplace_back() : frames.back();
      std::string const name = readable(symbol->name, outermost.file);
      if (outermost.function.find("::" + name) == std::string::npos) outermost.function = name;
    }
    return frames;
  }

 private:
  std::unique_ptr<Dwfl, void (*)(Dwfl*)> session_{dwfl_begin(&callbacks), dwfl_end};
  Dwfl_Module* module_;
  Dwarf_Addr debug_bias_ = 0;
  Dwarf* dwarf_ = dwfl_module_getdwarf(module_, &debug_bias_);
  debug_info debug_info_{dwarf_};
  elf_index elf_{module_};
};

bool const symbol_reader::is_available = true;

symbol_reader::symbol_reader(std::string const& module)
    : index_{std::make_unique<module_index>(module)} {}

symbol_reader::~symbol_reader() = default;

bool symbol_reader::has_unreadable_compression() const {
  return index_->has_unreadable_compression();
}

std::vector<source_frame> symbol_reader::frames_at(std::uint64_t address) {
  return index_->frames_at(address);
}

std::vector<source_frame> symbol_reader::frames_at_file_offset(std::uint64_t offset) {
  auto const address = index_->address_of(offset);
  return address ? frames_at(*address) : std::vector<source_frame>{};
}

}  // namespace x3d2::prof
