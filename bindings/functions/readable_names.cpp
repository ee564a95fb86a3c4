#include "symbols.hpp"

#include <x3d2/nvtx/detail/pattern.hpp>

#include <cxxabi.h>
#include <dlfcn.h>
#include <link.h>

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <initializer_list>
#include <string_view>

X3D2_NVTX_DETAIL_BEGIN_HIDDEN

namespace {

using from_malloc::string;

bool matches_any(std::string_view text, std::initializer_list<std::string_view> globs) {
  return std::any_of(globs.begin(), globs.end(),
                     [&](std::string_view glob) { return matches(glob, text, wildcards::on); });
}

/// Clang cannot leave headers out, so they are told by their mangled namespace instead.
bool is_plumbing(std::string_view name) {
  if (matches_any(name, {"x3d2_nvtx_*", "__clang_call_terminate", "__cxx_global_*", "_GLOBAL__*",
                         "_Z*__static_initialization_and_destruction*", "_ZnwmPv", "_ZdlPvS_"})) {
    return true;
  }
  if (matches_any(name, {"nvtxDomain*", "nvtxRange*", "nvtxMark*", "nvtxCounter*", "nvtx*_v3*",
                         "nvtxInitialize"})) {
    return true;
  }
  if (name.substr(0, 2) != "_Z") return false;
  name.remove_prefix(std::min(name.find_first_not_of("ZNKVROL", 2), name.size()));
  return matches_any(name, {"S*", "9__gnu_cxx*", "4x3d24nvtx*", "3fmt?v*"});
}

string demangled(string const& name) {
  char* const text = abi::__cxa_demangle(name.c_str(), nullptr, nullptr, nullptr);
  string result = text != nullptr ? text : name;
  std::free(text);
  return result;
}

/// Optimisers, nested procedures and submodules add suffixes, such as `.constprop.0` and `.1`.
string without_suffix(string const& name) { return name.substr(0, name.find('.')); }

string readable(symbol const& found) {
  constexpr std::string_view module_mark = "_MOD_";
  if (matches("__*_MOD_*", found.name, wildcards::on)) {
    std::size_t const mark = found.name.find(module_mark);
    return without_suffix(found.name.substr(2, mark - 2)) +
           "::" + without_suffix(found.name.substr(mark + module_mark.size()));
  }
  string name = without_suffix(found.name);
  if (matches("_Z*", name, wildcards::on)) return demangled(name);
  if (name == "MAIN__") return "MAIN";
  // Only the source file tells Fortran's added underscore from one that a C programmer wrote.
  if (matches("?*_", name, wildcards::on) &&
      matches_any(found.file, {"*.f", "*.F", "*.f??", "*.F??"})) {
    name.pop_back();
  }
  return name;
}

/// The offset is the one that addr2line takes.
string module_and_offset(void const* address) {
  Dl_info place{};
  void* map = nullptr;
  bool const known = dladdr1(address, &place, &map, RTLD_DL_LINKMAP) != 0;
  string const path = known ? place.dli_fname : "";
  std::uintptr_t const bias = known ? static_cast<link_map*>(map)->l_addr : 0;
  char offset[32];
  std::snprintf(offset, sizeof offset, "+0x%jx",
                std::uintmax_t{reinterpret_cast<std::uintptr_t>(address) - bias});
  return path.substr(path.rfind('/') + 1) + offset;
}

}  // namespace

symbol describe_function(visit const& call, void const* address) {
  symbol found = look_up_symbol(call, address);
  // In a program that is not position-independent, a library's function may go by a stub's address.
  if (Dl_info place{};
      found.name.empty() && dladdr(address, &place) != 0 && place.dli_saddr == address) {
    found.name = place.dli_sname;
  }
  if (is_plumbing(found.name)) return {};
  found.name = found.name.empty() ? module_and_offset(address) : readable(found);
  return found;
}

X3D2_NVTX_DETAIL_END_HIDDEN
