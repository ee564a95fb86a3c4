// SPDX-License-Identifier: BSD-3-Clause
#include "demangle.hpp"
#include "exclusions.hpp"
#include "symbols.hpp"

#include <x3d2/nvtx/detail/settings/pattern.hpp>

#include <dlfcn.h>
#include <link.h>

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <cstring>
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

/// Where a stub of the procedure linkage table jumps to, or null for any other code.
void const* target_of_stub([[maybe_unused]] void const* address) {
#ifdef __x86_64__
  auto const* code = static_cast<char const*>(address);
  auto const skip = [&](std::string_view bytes) {
    bool const found = std::strncmp(code, bytes.data(), bytes.size()) == 0;
    if (found) code += bytes.size();
    return found;
  };
  skip("\xf3\x0f\x1e\xfa");  // endbr64
  skip("\xf2");              // bnd
  if (skip("\xff\x25")) {    // jmp *distance(%rip)
    std::int32_t distance = 0;
    std::memcpy(&distance, code, sizeof distance);
    return *reinterpret_cast<void const* const*>(code + sizeof distance + distance);
  }
#endif
  return nullptr;
}

}  // namespace

symbol describe_function(reentry_guard const& call, void const* address) {
  symbol found = look_up_symbol(call, address);
  // In a program that is not position-independent, a library's function may go by a stub's address.
  if (Dl_info place{};
      found.name.empty() && dladdr(address, &place) != 0 && place.dli_saddr == address) {
    found.name = place.dli_sname;
  }
  // So does a local function with `target_clones`. Its stub has no symbol, but each version has.
  if (void const* const version = found.name.empty() ? target_of_stub(address) : nullptr) {
    address = version;
    found = look_up_symbol(call, address);
  }
  if (is_plumbing(found.name)) return {};
  found.name = found.name.empty() ? module_and_offset(address)
                                  : demangling::readable_name<string>(found.name, found.file);
  return exclusions::is_excluded(found.name, found.file) ? symbol{} : found;
}

X3D2_NVTX_DETAIL_END_HIDDEN
