#include "system/elf_index.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cstdlib>
#include <string>

namespace x3d2::prof {

elf_index::elf_index(Dwfl_Module* module) {
  Dwarf_Addr bias = 0;
  Elf* const elf = dwfl_module_getelf(module, &bias);
  address_map<std::uint64_t> shift_at_address;
  GElf_Phdr segment;
  for (int index = 0; gelf_getphdr(elf, index, &segment); ++index) {
    if (segment.p_type != PT_LOAD) continue;
    std::uint64_t const begin = bias + segment.p_vaddr, shift = begin - segment.p_offset;
    segments_.add(segment.p_offset, segment.p_offset + segment.p_filesz, shift);
    shift_at_address.add(begin, begin + segment.p_filesz, shift);
  }
  // libdw's own look-up reads the whole table for each address. Global symbols come last in it, and
  // so win over their local aliases.
  for (int index = 0, count = dwfl_module_getsymtab(module); index < count; ++index) {
    GElf_Sym symbol;
    GElf_Addr address = 0;
    char const* const name =
        dwfl_module_getsym_info(module, index, &symbol, &address, nullptr, nullptr, nullptr);
    if (!name || GELF_ST_TYPE(symbol.st_info) != STT_FUNC || symbol.st_shndx == SHN_UNDEF) continue;
    if (std::uint64_t const* const shift = shift_at_address.find(address)) {
      functions_.add(address, address + symbol.st_size, {name, address - *shift});
    }
  }
}

std::optional<std::uint64_t> elf_index::address_of(std::uint64_t file_offset) {
  std::uint64_t const* const shift = segments_.find(file_offset);
  return shift ? std::optional{file_offset + *shift} : std::nullopt;
}

int find_local_debug_file(Dwfl_Module* module, void** data, char const* name, Dwarf_Addr base,
                          char const* file, char const* link, GElf_Word checksum, char** found) {
  constexpr char const* variable = "DEBUGINFOD_URLS";
  char const* const servers = std::getenv(variable);
  auto const kept = servers ? std::optional<std::string>{servers} : std::nullopt;
  unsetenv(variable);
  int const descriptor =
      dwfl_standard_find_debuginfo(module, data, name, base, file, link, checksum, found);
  if (kept) setenv(variable, kept->c_str(), 1);
  return descriptor;
}

bool has_compressed_debug_info(Dwfl_Module* module) {
  char const *own_file = nullptr, *debug_file = nullptr;
  dwfl_module_info(module, nullptr, nullptr, nullptr, nullptr, nullptr, &own_file, &debug_file);
  if (!own_file) return false;
  int const descriptor = open(debug_file ? debug_file : own_file, O_RDONLY | O_CLOEXEC);
  Elf* const elf = elf_begin(descriptor, ELF_C_READ_MMAP, nullptr);
  bool found = false;
  for (Elf_Scn* section = nullptr; !found && (section = elf_nextscn(elf, section));) {
    GElf_Shdr header;
    found = gelf_getshdr(section, &header) && (header.sh_flags & SHF_COMPRESSED) != 0;
  }
  elf_end(elf);
  close(descriptor);
  return found;
}

}  // namespace x3d2::prof
