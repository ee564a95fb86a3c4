// SPDX-License-Identifier: BSD-3-Clause
// The schemas of structured payloads: what each entry means, and where it lies.
#pragma once

#include <x3d2/nvtx/tool.h>

#include <algorithm>
#include <charconv>
#include <cstring>
#include <vector>

#include "definitions.hpp"
#include "event.hpp"
#include "extension_abi.hpp"

namespace x3d2::nvtx::tool {

template <class Value>
using list = std::vector<Value, from_malloc::allocator<Value>>;

/// One of NVTX's predefined types. Its size is zero if it is unknown.
struct scalar_type {
  std::size_t size = 0;
  number (*read)(void const* bytes) = nullptr;  ///< Null for what is not a quantity.

  template <class Value>
  static constexpr scalar_type of() noexcept {
    return {sizeof(Value), [](void const* bytes) { return number::from(load<Value>(bytes)); }};
  }
};

/// By the numbers of NVTX_PAYLOAD_ENTRY_TYPE_*.
inline scalar_type scalar_type_of(std::uint64_t type) noexcept {
  // clang-format off
  switch (type) {
    case 1: return scalar_type::of<char>();
    case 11: return scalar_type::of<std::int8_t>();
    case 2: case 12: case 32: return scalar_type::of<std::uint8_t>();
    case 3: case 13: return scalar_type::of<std::int16_t>();
    case 4: case 14: return scalar_type::of<std::uint16_t>();
    case 5: case 15: return scalar_type::of<std::int32_t>();
    case 6: case 16: return scalar_type::of<std::uint32_t>();
    case 7: return scalar_type::of<long>();
    case 8: case 22: return scalar_type::of<std::size_t>();
    case 9: case 17: return scalar_type::of<std::int64_t>();
    case 10: case 18: return scalar_type::of<std::uint64_t>();
    case 19: case 43: return scalar_type::of<float>();
    case 20: case 44: return scalar_type::of<double>();
    case 25: case 75: case 76: return {1};
    case 26: case 42: case 50: case 77: return {2};
    case 24: case 27: case 52: case 68: case 69: case 71: case 73: case 78: return {4};
    case 23: case 70: case 72: case 74: case 80: return {8};
    case 21: case 33: case 34: case 45: return {16};
    default: return {};
  }
  // clang-format on
}

/// For a size of 1, 2, 4 or 8 bytes.
inline scalar_type unsigned_of(std::size_t size) noexcept {
  return scalar_type_of(size == 1 ? 12 : size == 2 ? 14 : size == 4 ? 16 : size == 8 ? 18 : 0);
}

struct enumeration {
  struct enumerator {
    from_malloc::string name;
    std::uint64_t value;
  };
  list<enumerator> values;
  std::size_t size;
};

struct schema;

struct entry {
  static constexpr std::size_t unknown = SIZE_MAX;
  enum class role { field, none, message, category, color, payload };

  from_malloc::string name;  ///< Its place in the schema, unless it `is_named`.
  bool is_named = false, is_timestamp = false;
  bool is_text = false, is_pointer = false;
  role as = role::field;
  std::uint64_t type = 0;
  scalar_type element;  ///< Of an array, or a letter of a text. It has no size if it is not read.
  enumeration const* names = nullptr;
  schema const* nested = nullptr;
  std::uint64_t array = 0;  ///< Which of `abi::payloads::array_mask`, or zero.
  std::size_t length = 0;   ///< Or the place of the entry or the payload that has it.
  std::size_t alignment = 1;
  std::size_t offset = unknown, size = unknown;  ///< Unknown where they depend on the data.

  bool is_plain() const noexcept { return !is_pointer && array == 0 && element.size != 0; }
  bool is_attribute() const noexcept { return as != role::field && as != role::none; }
};

struct schema {
  from_malloc::string name;
  list<entry> entries;
  std::size_t attributes_end = 0;       ///< The entries from here on are only fields.
  std::size_t size = 0, alignment = 1;  ///< No size if it depends on the data.
  bool is_whole = true;                 ///< It is no union.
};

inline std::size_t aligned(std::size_t offset, std::size_t to) noexcept {
  return offset > entry::unknown - to ? entry::unknown : (offset + to - 1) / to * to;
}

/// All that the type alone decides.
inline entry entry_of_type(void const* domain, std::uint64_t type) noexcept {
  entry result;
  result.type = type;
  result.element = scalar_type_of(type);
  result.is_text = type >= abi::payloads::c_string && type <= abi::payloads::c_string_utf32;
  // An address, a letter, a category, a colour, the id of a scope, process or thread, or a handle.
  if ((type >= 23 && type <= 27) || (type >= 68 && type <= 80)) {
    result.element = unsigned_of(result.element.size);
  }
  if (result.element.size == 0) result.names = definitions<enumeration>::find(domain, type);
  if (result.names != nullptr) result.element = unsigned_of(result.names->size);
  result.alignment = std::max<std::size_t>(result.element.size, 1);
  if (result.element.size == 0) result.nested = definitions<schema>::find(domain, type);
  if (result.nested != nullptr) {
    result.element.size = result.nested->size;
    result.alignment = result.nested->alignment;
  }
  return result;
}

inline entry::role role_of(abi::payloads::entry const& given, entry const& seen) noexcept {
  using namespace abi::payloads;
  using role = tool::entry::role;
  bool const is_number = seen.is_plain() && seen.element.read != nullptr;
  if ((given.flags & role_mask) == message && (seen.is_text || given.type == string_handle)) {
    return role::message;
  }
  if (is_number && given.type == category) return role::category;
  if (is_number && given.type == color) return role::color;
  if (is_number && text_or_empty(given.description) == X3D2_NVTX_TOOL_PAYLOAD_DESCRIPTION) {
    return role::payload;
  }
  return (given.flags & hidden) != 0 ? role::none : role::field;
}

inline entry entry_of(void const* domain, abi::payloads::entry const& given, std::size_t place) {
  using namespace abi::payloads;
  tool::entry result = entry_of_type(domain, given.type);
  result.name = text_or_empty(given.name);
  result.is_named = !result.name.empty();
  if (char digits[20]; !result.is_named) {
    result.name.assign(digits, std::to_chars(digits, std::end(digits), place).ptr);
  }
  result.is_timestamp = (given.flags & role_mask) == timestamp_entry;
  result.is_pointer = (given.flags & pointer) != 0;
  result.array = given.flags & array_mask;
  result.length = given.length;
  bool const is_list_of_texts =
      result.is_text && result.array == zero_terminated && given.length != 0;
  if (result.is_text && result.array == 0) {
    result.array = given.length != 0 ? fixed_array : zero_terminated;
    result.is_pointer |= given.length == 0;
  }
  // So is an array of char, wchar_t, char8_t, char16_t or char32_t.
  result.is_text |=
      result.array != 0 && (given.type == 1 || (given.type >= 24 && given.type <= 27));
  // NVTX does not say how wide an offset is, nor how a list of texts ends.
  if ((given.flags & offset_mask) != 0 || is_list_of_texts) result.element = {};

  if (result.is_pointer) {
    result.size = result.alignment = sizeof(void*);
  } else if (result.element.size != 0 && (result.array == 0 || result.array == fixed_array)) {
    std::size_t const count = result.array == 0 ? 1 : result.length;
    if (count < tool::entry::unknown / result.element.size)
      result.size = count * result.element.size;
  }
  result.as = role_of(given, result);
  return result;
}

/// An entry with no offset of its own follows the one before it, aligned as in a C struct.
inline schema schema_of(void const* domain, abi::payloads::schema const& given) {
  namespace payloads = abi::payloads;
  auto const has = [&](payloads::schema_field which) { return (given.fields_given & which) != 0; };
  schema result;
  if (has(payloads::has_name)) result.name = text_or_empty(given.name);
  result.is_whole = given.entries != nullptr && given.type < payloads::first_union_type;
  if (!result.is_whole) return result;
  std::size_t const count = has(payloads::has_entry_count) ? given.entry_count : SIZE_MAX;
  std::size_t end = 0;
  for (std::size_t place = 0; place < count && given.entries[place].type != 0; ++place) {
    entry& next = result.entries.emplace_back(entry_of(domain, given.entries[place], place));
    if (has(payloads::has_packing) && given.packing != 0) {
      next.alignment = std::min(next.alignment, given.packing);
    }
    std::size_t const own_offset = given.entries[place].offset;
    next.offset = own_offset != 0 ? own_offset : aligned(end, next.alignment);
    if (__builtin_add_overflow(next.offset, next.size, &end)) end = entry::unknown;
    result.alignment = std::max(result.alignment, next.alignment);
    if (next.is_attribute()) result.attributes_end = place + 1;
  }
  for (entry const& each : result.entries) {
    if (each.array != payloads::length_in_entry || each.length >= result.entries.size()) continue;
    entry& length = result.entries[each.length];
    if (!length.is_named && length.as == entry::role::field) length.as = entry::role::none;
  }
  if (end != entry::unknown) result.size = aligned(end, result.alignment);
  bool const is_static = given.type != payloads::dynamic_type;
  if (is_static && has(payloads::has_size) && given.size != 0) result.size = given.size;
  return result;
}

inline std::uint64_t define_schema(void const* domain, abi::payloads::schema const& given) {
  schema layout = schema_of(domain, given);
  fingerprint content{layout.size};
  content.add(layout.name);
  for (entry const& each : layout.entries) {
    content.add(each.name);
    for (bool const part : {each.is_timestamp, each.is_pointer}) content.add(part);
    for (std::uint64_t const part : {each.type, each.array}) content.add(part);
    for (std::size_t const part : {each.element.size, each.length, each.alignment, each.offset}) {
      content.add(part);
    }
    content.add(static_cast<std::uint64_t>(each.as));
    content.add(reinterpret_cast<std::uintptr_t>(each.names));
    content.add(reinterpret_cast<std::uintptr_t>(each.nested));
  }
  bool const chosen = (given.fields_given & abi::payloads::has_id) != 0 && given.id != 0;
  std::uint64_t const id = chosen ? given.id : content.id();
  definitions<schema>::define(domain, id, content, std::move(layout));
  return id;
}

inline std::uint64_t define_enum(void const* domain, abi::payloads::enumeration const& given) {
  bool const has_size = (given.fields_given & abi::payloads::enum_has_size) != 0;
  enumeration names{{}, has_size && given.size != 0 ? given.size : sizeof(int)};
  // A negative enumerator is registered with 64 bits, and sent with its own.
  std::uint64_t const mask = names.size < 8 ? (std::uint64_t{1} << 8 * names.size) - 1 : UINT64_MAX;
  fingerprint content{~names.size};
  for (std::size_t place = 0; given.entries != nullptr && place < given.entry_count; ++place) {
    std::string_view const name = text_or_empty(given.entries[place].name);
    names.values.push_back({from_malloc::string{name}, given.entries[place].value & mask});
    content.add(name);
    content.add(given.entries[place].value);
  }
  bool const chosen = (given.fields_given & abi::payloads::enum_has_id) != 0 && given.id != 0;
  std::uint64_t const id = chosen ? given.id : content.id();
  definitions<enumeration>::define(domain, id, content, std::move(names));
  return id;
}

}  // namespace x3d2::nvtx::tool
