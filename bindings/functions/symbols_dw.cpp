// SPDX-License-Identifier: BSD-3-Clause
#include "symbols.hpp"

#include <elfutils/libdwfl.h>
#include <unistd.h>

X3D2_NVTX_DETAIL_BEGIN_HIDDEN

namespace {

// Only the binary's own debug information: libdw's usual search may go to a server for it.
int find_no_separate_file(Dwfl_Module*, void**, char const*, Dwarf_Addr, char const*, char const*,
                          GElf_Word, char**) {
  return -1;
}

Dwfl* open_this_process() {
  static Dwfl_Callbacks const callbacks{dwfl_linux_proc_find_elf, find_no_separate_file, nullptr,
                                        nullptr};
  Dwfl* const session = dwfl_begin(&callbacks);
  if (session != nullptr) {
    dwfl_linux_proc_report(session, getpid());
    dwfl_report_end(session, nullptr, nullptr);
  }
  return session;
}

// Clang writes no address index, so the units are searched one by one.
Dwarf_Line* find_line(Dwfl_Module* module, Dwarf_Addr counter) {
  Dwarf_Addr bias = 0;
  for (Dwarf_Die* unit = nullptr; (unit = dwfl_module_nextcu(module, unit, &bias)) != nullptr;) {
    if (dwarf_haspc(unit, counter - bias) > 0) return dwarf_getsrc_die(unit, counter - bias);
  }
  return nullptr;
}

}  // namespace

symbol look_up_symbol(reentry_guard const& call, void const* address) {
  static lock_word lock;
  spin_lock_guard const guard{call, lock};
  static Dwfl* const session = open_this_process();

  symbol found;
  auto const counter = reinterpret_cast<Dwarf_Addr>(address);
  Dwfl_Module* const module = dwfl_addrmodule(session, counter);
  if (module == nullptr) return found;

  // In a stripped binary the nearest symbol is some other function's.
  GElf_Off offset = 0;
  GElf_Sym entry{};
  char const* const name =
      dwfl_module_addrinfo(module, counter, &offset, &entry, nullptr, nullptr, nullptr);
  if (name != nullptr && offset == 0) found.name = name;

  int number = 0;
  if (Dwarf_Line* const line = find_line(module, counter); dwarf_lineno(line, &number) == 0) {
    if (char const* const file = dwarf_linesrc(line, nullptr, nullptr)) found.file = file;
    found.line = static_cast<unsigned>(number);
  }
  return found;
}

X3D2_NVTX_DETAIL_END_HIDDEN
