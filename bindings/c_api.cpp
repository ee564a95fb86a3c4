// SPDX-License-Identifier: BSD-3-Clause
// <x3d2/nvtx.h>, and the entry points of the Fortran modules; one file, so that a Makefile needs
// one line. Needs no C++ run-time library when built with -fno-exceptions, so a C or Fortran
// program keeps its own link line. Build it with -fvisibility=hidden: each module has its own NVTX
// table, and so needs its own copy of this.

// This file has its own inline runtime, whatever the rest of the build uses.
#undef X3D2_NVTX_COMPILED

// Compiled out, this exports the header's empty bodies, for libraries that were built switched on.
#define X3D2_NVTX_DETAIL_C_API
#include <x3d2/nvtx.h>

extern "C" unsigned char const* const x3d2_nvtx_detail_gate;

#if !X3D2_NVTX_DETAIL_ON
unsigned char const closed_gate = 0;
unsigned char const* const x3d2_nvtx_detail_gate = &closed_gate;
#else
#include <x3d2/nvtx.hpp>

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>
#include <type_traits>

namespace nvtx = x3d2::nvtx;
namespace detail = nvtx::detail;

static_assert(sizeof detail::this_module.current_gate == 1 &&
              detail::gate::asleep == detail::gate{0} &&
              detail::gate::undecided == detail::gate{2});
unsigned char const* const x3d2_nvtx_detail_gate =
    reinterpret_cast<unsigned char const*>(&detail::this_module.current_gate);

namespace {

using detail::widened;

detail::event_attributes attributes_from(x3d2_nvtx_attributes const& given) noexcept {
  detail::event_attributes attributes{};
  if (given.color != 0) attributes.argb = nvtx::color{given.color}.argb;
  attributes.category_id = given.category;
  switch (given.payload_type) {
    case X3D2_NVTX_PAYLOAD_UINT64:
    case X3D2_NVTX_PAYLOAD_BYTES:
    case X3D2_NVTX_PAYLOAD_FLOPS:
      attributes.number = widened(given.payload.as_uint64);
      break;
    case X3D2_NVTX_PAYLOAD_INT64:
      attributes.number = widened(given.payload.as_int64);
      break;
    case X3D2_NVTX_PAYLOAD_DOUBLE:
      attributes.number = widened(given.payload.as_double);
      break;
    default:
      break;
  }
  return attributes;
}

unsigned unit_of(x3d2_nvtx_payload_type type) noexcept {
  if (type == X3D2_NVTX_PAYLOAD_BYTES) return X3D2_NVTX_UNIT_BYTES;
  return type == X3D2_NVTX_PAYLOAD_FLOPS ? X3D2_NVTX_UNIT_FLOPS : X3D2_NVTX_UNIT_NONE;
}

X3D2_NVTX_DETAIL_INLINE detail::domain_entry* domain_named(char const* name) noexcept {
  return name != nullptr ? entry_of(nvtx::domain{name}) : nullptr;
}

template <auto Operation>
X3D2_NVTX_DETAIL_INLINE auto call(detail::site_key const& key,
                                  detail::event_attributes const* attributes) noexcept {
  return Operation(key.text, key.size, key.file, key.line_and_flags, key.domain, attributes);
}

template <auto Operation>
X3D2_NVTX_DETAIL_OUTLINE auto annotate_with(char const* domain, char const* name,
                                            x3d2_nvtx_attributes const* given,
                                            detail::label_site place) noexcept {
  detail::event_attributes attributes{};
  if (given != nullptr) attributes = attributes_from(*given);
  if (given != nullptr && domain == nullptr) domain = given->domain;
  return call<Operation>(detail::key_of(domain_named(domain), nvtx::label{name}.text_, place,
                                        given != nullptr ? unit_of(given->payload_type) : 0),
                         given != nullptr ? &attributes : nullptr);
}

/// The commonest call needs no stack frame.
template <auto Operation>
X3D2_NVTX_DETAIL_INLINE auto annotate(char const* domain, nvtx::label name,
                                      x3d2_nvtx_attributes const* given) noexcept {
  if (domain != nullptr || given != nullptr) {
    return annotate_with<Operation>(domain, name.text_.data, given, name.site_);
  }
  return call<Operation>(detail::key_of(nullptr, name.text_, name.site_), nullptr);
}

}  // namespace

// A name in parentheses is also a macro.
extern "C" {

int x3d2_nvtx_enabled() { return nvtx::enabled() ? 1 : 0; }

void x3d2_nvtx_set_enabled(int on) { nvtx::set_enabled(on != 0); }

x3d2_nvtx_state x3d2_nvtx_status() {
  static_assert(X3D2_NVTX_DISABLED == static_cast<int>(nvtx::state::disabled) &&
                X3D2_NVTX_NO_TOOL == static_cast<int>(nvtx::state::no_tool) &&
                X3D2_NVTX_ACTIVE == static_cast<int>(nvtx::state::active));
  return static_cast<x3d2_nvtx_state>(nvtx::status());
}

void x3d2_nvtx_push_at(char const* domain, char const* name, x3d2_nvtx_attributes const* attributes,
                       char const* file, unsigned line) {
  if (!detail::must_pair_pushes()) return;
  annotate<detail::begin_manual>(domain, {name, file, line}, attributes);
}

void(x3d2_nvtx_push)(char const* name) { x3d2_nvtx_push_at(nullptr, name, nullptr, nullptr, 0); }

void(x3d2_nvtx_pop)() { nvtx::pop(); }

void(x3d2_nvtx_pop_in)(char const* domain) {
  if (detail::must_pair_pushes()) detail::end_manual(domain_named(domain));
}

void(x3d2_nvtx_pop_named)(char const* name) { nvtx::pop_named(name); }

void(x3d2_nvtx_pop_named_in)(char const* domain, char const* name) {
  nvtx::pop_named(nvtx::domain{domain}, name);
}

void x3d2_nvtx_name_thread(char const* name) { nvtx::name_thread(name); }

void x3d2_nvtx_name_category(std::uint32_t category, char const* name) {
  x3d2_nvtx_name_category_in(nullptr, category, name);
}

void x3d2_nvtx_name_category_in(char const* domain, std::uint32_t category, char const* name) {
  if (!detail::is_sending() || name == nullptr) return;
  detail::name_category(domain_named(domain), category, name);
}

void x3d2_nvtx_mark_at(char const* domain, char const* name, x3d2_nvtx_attributes const* attributes,
                       char const* file, unsigned line) {
  if (detail::is_sending()) annotate<detail::send_mark>(domain, {name, file, line}, attributes);
}

void x3d2_nvtx_counter_at(char const* domain, char const* name, double value, char const* file,
                          unsigned line) {
  if (detail::is_sending()) nvtx::counter(nvtx::domain{domain}, {name, file, line}, value);
}

static_assert(sizeof(x3d2_nvtx_range) >= sizeof(detail::async_handle) &&
              std::is_trivially_copyable_v<detail::async_handle>);

x3d2_nvtx_range x3d2_nvtx_start_at(char const* domain, char const* name,
                                   x3d2_nvtx_attributes const* attributes, char const* file,
                                   unsigned line) {
  x3d2_nvtx_range range{};
  if (!detail::is_sending()) return range;
  detail::async_handle const begun =
      annotate<detail::begin_async>(domain, {name, file, line}, attributes);
  std::memcpy(&range, &begun, sizeof begun);
  return range;
}

void x3d2_nvtx_end(x3d2_nvtx_range* range) {
  if (range == nullptr) return;
  detail::async_handle begun;
  std::memcpy(static_cast<void*>(&begun), range, sizeof begun);
  *range = {};
  if (begun.sent || begun.closes_capture) detail::end_async(begun);
}

}  // extern "C"

// Fortran has no way to pass its caller's line. Its wrappers jump here instead of calling, so the
// return address stands for the call site.
#if defined(__GNUC__)
#define X3D2_NVTX_ENTRY extern "C" __attribute__((noinline))
#define X3D2_NVTX_CALLER __builtin_return_address(0)
#else
#define X3D2_NVTX_ENTRY extern "C"
#define X3D2_NVTX_CALLER nullptr
#endif

namespace {

// These agree with m_nvtx.F90.
enum form_bits : unsigned {
  operation_push = 0,
  operation_mark,
  operation_counter,
  operation_pop_named,
  operation_name_thread,
  operation_name_category,
  operation_mask = 15,
  integer_number = 16,
  real_number = 32,
  not_a_number = 48,
  in_bytes = 256,
  in_flops = 512,
  has_color = 4096,
  has_bad_attribute = 8192
};
static_assert(X3D2_NVTX_UNIT_BYTES == 1 && X3D2_NVTX_UNIT_FLOPS == 2);

/// A Fortran string ends at its first terminator if it has one, and loses its trailing blanks.
X3D2_NVTX_DETAIL_INLINE std::string_view fortran_string(char const* text,
                                                        std::size_t size) noexcept {
  if (size == 0) return "";
  if (void const* const end = std::memchr(text, '\0', size)) {
    size = static_cast<std::size_t>(static_cast<char const*>(end) - text);
  }
  while (size > 0 && text[size - 1] == ' ') --size;
  return {text, size};
}

detail::site_key fortran_key(std::string_view name, detail::domain_entry* in, void const* caller,
                             unsigned form = 0) noexcept {
  using site = detail::label_site;
  site const place{static_cast<char const*>(caller), 0,
                   site::registered | site::file_is_return_address};
  return detail::key_of(in, {name.data(), name.size()}, place,
                        (form & (in_bytes | in_flops)) / in_bytes);
}

detail::event_attributes fortran_attributes(std::string_view name, std::uint64_t style,
                                            std::int64_t whole, double real,
                                            unsigned form) noexcept {
  detail::event_attributes attributes{};
  if ((form & has_color) != 0) attributes.argb = nvtx::color{style}.argb;
  attributes.category_id = nvtx::category{style >> 32U}.id;
  unsigned const number = form & not_a_number;
  if (number == integer_number) attributes.number = widened(whole);
  if (number == real_number) attributes.number = widened(real);
  if ((number == not_a_number || (form & has_bad_attribute) != 0) && detail::is_sending()) {
    detail::warn_once(detail::warning::not_a_number,
                      {"the value given with '", name,
                       "' is left out: a color or a category must be an integer, and there may be "
                       "one other number, an integer or a real of at most 64 bits"});
  }
  return attributes;
}

detail::atomic<bool> takes_no_gate{};  // a later destructor may still annotate

/// m_nvtx's copy of this module's gate. As a member of the process's list it follows the switch.
struct fortran_gate {
  detail::module_state* copy = nullptr;

  ~fortran_gate() {
    takes_no_gate = true;
    if (copy == nullptr) return;
    detail::reentry_guard const call;
    detail::spin_lock_guard const guard{call, detail::process().lock,
                                        detail::os::unload_patience_ms};
    detail::unlist_module(*copy);
  }
} kept_gate;

}  // namespace

// Called while the copy is undecided, which it is again whenever NVTX may have started unseen.
X3D2_NVTX_ENTRY void x3d2_nvtx_fortran_keep_gate(detail::module_state* copy) {
  static_cast<void>(detail::is_sending());
  if (!detail::this_module.joined || takes_no_gate) return;
  detail::reentry_guard const call;
  if (call.nested) return;
  detail::spin_lock_guard const guard{call};
  if (kept_gate.copy != nullptr && kept_gate.copy != copy) return;
  kept_gate.copy = copy;
  copy->nvtx_start = detail::this_module.nvtx_start.load();  // first: `has_tool` is set before it
  copy->has_tool = detail::this_module.has_tool.load();
  copy->expects_no_tool = detail::this_module.expects_no_tool.load();
  detail::list_module(*copy);
}

X3D2_NVTX_ENTRY detail::domain_entry* x3d2_nvtx_fortran_domain(char const* name, std::size_t size) {
  return detail::domain_named(fortran_string(name, size));
}

X3D2_NVTX_ENTRY void x3d2_nvtx_fortran_send(char const* text, std::size_t size,
                                            detail::domain_entry* in, std::uint64_t style,
                                            std::int64_t whole, double real, unsigned form) {
  std::string_view const name = fortran_string(text, size);
  detail::site_key const key = fortran_key(name, in, X3D2_NVTX_CALLER, form);
  detail::event_attributes attributes = fortran_attributes(name, style, whole, real, form);
  switch (form & operation_mask) {
    case operation_push:
      return call<detail::begin_manual>(key, &attributes);
    case operation_mark:
      return call<detail::send_mark>(key, &attributes);
    case operation_counter:
      if (attributes.number.type == detail::value_type::none) return;
      if ((form & not_a_number) == integer_number) {
        attributes.number = widened(static_cast<double>(whole));
      }
      return call<detail::send_counter>(key, &attributes);
    case operation_pop_named:
      return detail::end_named(in, {name.data(), name.size()});
    case operation_name_thread:
      return nvtx::name_thread(name);
    case operation_name_category:
      return detail::name_category(in, attributes.category_id,
                                   detail::scratch_buffer{}.terminated(name));
    default:
      return;
  }
}

X3D2_NVTX_ENTRY void x3d2_nvtx_fortran_pop_in(detail::domain_entry* in) { detail::end_manual(in); }

X3D2_NVTX_ENTRY void x3d2_nvtx_fortran_begin(char const* text, std::size_t size,
                                             detail::domain_entry* in, std::uint64_t style,
                                             std::int64_t whole, double real, unsigned form,
                                             detail::token* token) {
  std::string_view const name = fortran_string(text, size);
  detail::event_attributes const attributes = fortran_attributes(name, style, whole, real, form);
  *token = call<detail::begin_scoped>(fortran_key(name, in, X3D2_NVTX_CALLER, form), &attributes);
}

X3D2_NVTX_ENTRY void x3d2_nvtx_fortran_end(detail::token token) { detail::end_scoped(token); }

// The short way for the commonest push. A colour of zero takes it from the name.
X3D2_NVTX_ENTRY void x3d2_nvtx_fortran_push(char const* text, std::size_t size,
                                            std::int64_t color) {
  if (!detail::must_pair_pushes()) return;
  detail::site_key const key = fortran_key(fortran_string(text, size), nullptr, X3D2_NVTX_CALLER);
  if (color == 0) return call<detail::begin_manual>(key, nullptr);
  detail::event_attributes attributes{};
  attributes.argb = nvtx::color{color}.argb;
  call<detail::begin_manual>(key, &attributes);
}

// The functions of nvtx_compat.F90.
X3D2_NVTX_ENTRY int x3d2_nvtx_fortran_range_push(char const* text, std::size_t size) {
  if (detail::must_pair_pushes()) {
    call<detail::begin_manual>(fortran_key(fortran_string(text, size), nullptr, X3D2_NVTX_CALLER),
                               nullptr);
  }
  return NVTX_NO_PUSH_POP_TRACKING;
}

X3D2_NVTX_ENTRY int x3d2_nvtx_fortran_range_pop() {
  nvtx::pop();
  return NVTX_NO_PUSH_POP_TRACKING;
}

#endif
