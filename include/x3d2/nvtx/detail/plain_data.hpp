// SPDX-License-Identifier: BSD-3-Clause
// What public objects hold and call sites hand to the runtime. The same in every form of the
// library, compiled in or out.
#pragma once

#include <x3d2/nvtx/detail/traits.hpp>

X3D2_NVTX_DETAIL_BEGIN_PUBLIC
namespace detail {

struct table_entry;
using domain_entry = table_entry;  // a null pointer is the default domain

/// Identifies an open scoped range.
enum class token : std::uint64_t { none };

/// An open start/end range. NVTX's id may be anything, zero too, so it cannot say whether it is.
struct async_handle {
  std::uint64_t id = 0;
  domain_entry* domain = nullptr;
  bool sent = false;
  bool closes_capture = false;
};

// A label travels as these two halves. Each fits in registers, where the whole would be built in
// memory before the test that finds it unwanted.

struct label_text {
  static constexpr std::size_t unmeasured = ~std::size_t{};  // a C string

  char const* data;
  std::size_t size;
};

struct label_site {
  // The flags. A name that is sent as plain text is not `registered`.
  static constexpr unsigned registered = 1;
  static constexpr unsigned lasting = 2;  // its text and file stay while the module is loaded
  static constexpr unsigned file_is_return_address = 4;
  static constexpr unsigned is_signature = 8;
  static constexpr unsigned from_macro = 16;
  static constexpr unsigned unit_shift = 8;  // above it, the payload's x3d2_nvtx_unit

  char const* file;
  unsigned line;
  unsigned flags;
};

X3D2_NVTX_DETAIL_INLINE constexpr char const* file_of(label_site site) noexcept {
  return (site.flags & label_site::file_is_return_address) == 0 ? site.file : nullptr;
}

}  // namespace detail
X3D2_NVTX_DETAIL_END_PUBLIC
X3D2_NVTX_DETAIL_BEGIN_HIDDEN

X3D2_NVTX_DETAIL_INLINE constexpr std::uint64_t line_and_flags_of(label_site site,
                                                                  unsigned unit = 0) noexcept {
  return std::uint64_t{site.flags | unit << label_site::unit_shift} << 32U | site.line;
}

/// What an annotation does at its call site, in an order that one comparison can test. The modules
/// of all releases share these values.
enum class gate : std::uint8_t {
  asleep,     // nothing: no module has a tool
  counting,   // nothing, but push and pop pair up
  undecided,  // ask `decide_gate`
  open
};

/// An executable or a shared library. Its first byte is its gate.
struct module_state;
extern module_state this_module;

struct call_site;

enum class event_kind : std::uint8_t { push, start, mark };
enum class value_type : std::uint8_t { none, unsigned_integer, signed_integer, real, text };

struct typed_value {
  union {
    std::uint64_t bits;
    double real;
  };
  value_type type;
};

struct event_attributes;

struct field_view {
  label_text name;
  typed_value value;
  label_text text;  // in place of a number
  // Sends an nvtxEventAttributes_t with its fields. Through a pointer, so that only a file that
  // has fields compiles it.
  std::uint64_t (*send)(event_kind, void* domain_handle, void* event,
                        event_attributes const&) noexcept;
};

struct event_attributes {
  std::uint32_t argb;  // zero: take it from the name
  std::uint32_t category_id;
  typed_value number;
  std::uint8_t unit;  // an x3d2_nvtx_unit
  std::uint32_t field_count;
  field_view const* fields;
};

// A call site shares a few words with the runtime, and <atomic> would cost it more than all else.

template <bool Acquire, class Word>
X3D2_NVTX_DETAIL_INLINE Word load_shared(Word const& word) noexcept {
#if defined(__GNUC__)
  return __atomic_load_n(&word, Acquire ? __ATOMIC_ACQUIRE : __ATOMIC_RELAXED);
#else
  return static_cast<Word const volatile&>(word);
#endif
}

template <class Word>
X3D2_NVTX_DETAIL_INLINE void store_shared(Word& word, Word value) noexcept {
#if defined(__GNUC__)
  __atomic_store_n(&word, value, __ATOMIC_RELEASE);
#else
  static_cast<Word volatile&>(word) = value;
#endif
}

X3D2_NVTX_DETAIL_END_HIDDEN
