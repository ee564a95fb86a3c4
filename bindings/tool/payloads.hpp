// SPDX-License-Identifier: BSD-3-Clause
// Reads structured payloads by their schemas: what they say of their event, and their fields.
#pragma once

#include <array>
#include <charconv>
#include <optional>

#include "schemas.hpp"
#include "utf8.hpp"

namespace x3d2::nvtx::tool {

/// The elements of one entry of one payload. All of them may be read.
struct elements {
  char const* first;
  std::size_t count;
};

/// Finds a payload's entries in turn, since each may lie after one whose size is in the data.
class entry_finder {
 public:
  entry_finder(structured_payloads all, schema const& layout, void const* bytes,
               std::size_t size) noexcept
      : all_{all}, layout_{layout}, bytes_{static_cast<char const*>(bytes)}, size_{size} {}

  /// Nothing for an entry that is not all there, or whose place or size cannot be told.
  std::optional<elements> next() noexcept {
    entry const& part = layout_.entries[place_];
    std::size_t const offset =
        part.offset != entry::unknown ? part.offset : aligned(end_, part.alignment);
    recent_offsets_[place_++ % recent_offsets_.size()] = offset;
    end_ = entry::unknown;
    if (offset == entry::unknown || offset > size_) return {};
    std::size_t const room = size_ - offset;
    if (part.size != entry::unknown) {
      if (part.size > room) return {};
      end_ = offset + part.size;
    }
    // Only text is followed: any other pointer may well be to a GPU's memory.
    if (part.is_pointer && !part.is_text) return elements{bytes_ + offset, 1};
    if (part.element.size == 0) return {};
    if (part.is_pointer) {
      auto const* const text = load<char const*>(bytes_ + offset);
      return text != nullptr ? measure(part, text, PTRDIFF_MAX) : elements{"", 0};
    }
    std::optional<elements> const found = measure(part, bytes_ + offset, room);
    if (!found) return {};
    std::size_t const terminators = part.array == abi::payloads::zero_terminated ? 1 : 0;
    end_ = offset + std::min(room, (found->count + terminators) * part.element.size);
    return found;
  }

 private:
  std::optional<elements> measure(entry const& part, char const* first,
                                  std::size_t room) const noexcept {
    std::size_t const most = room / part.element.size;
    if (part.array == abi::payloads::zero_terminated) {
      if (most == 0) return {};
      return elements{first, count_before_zero(first, most, part.element.size)};
    }
    std::size_t const count = declared_count(part);
    if (count == entry::unknown || count > most) return {};
    return elements{first, count};
  }

  std::size_t declared_count(entry const& part) const noexcept {
    if (part.array == 0) return 1;
    if (part.array == abi::payloads::fixed_array) return part.length;
    if (part.array == abi::payloads::length_in_entry && part.length < layout_.entries.size()) {
      entry const& length = layout_.entries[part.length];
      bool const is_recent = part.length < place_ && place_ - part.length <= recent_offsets_.size();
      return count_at(
          length, bytes_, size_,
          is_recent ? recent_offsets_[part.length % recent_offsets_.size()] : length.offset);
    }
    if (part.array == abi::payloads::length_in_payload && part.length < all_.count) {
      abi::payloads::data const& other = all_.first[part.length];
      entry const whole = entry_of_type(all_.domain, other.schema);
      if (whole.nested == nullptr) return count_at(whole, other.bytes, other.size, 0);
      if (whole.nested->entries.size() != 1) return entry::unknown;
      entry const& only = whole.nested->entries[0];
      return count_at(only, other.bytes, other.size, only.offset);
    }
    return entry::unknown;
  }

  static std::size_t count_at(entry const& length, void const* bytes, std::size_t size,
                              std::size_t offset) noexcept {
    if (!length.is_plain() || length.element.read == nullptr || bytes == nullptr || offset > size ||
        length.element.size > size - offset) {
      return entry::unknown;
    }
    number const count = length.element.read(static_cast<char const*>(bytes) + offset);
    bool const is_integer =
        count.of == number::type::signed_integer || count.of == number::type::unsigned_integer;
    return is_integer ? count.bits : entry::unknown;
  }

  structured_payloads all_;
  schema const& layout_;
  char const* bytes_;
  std::size_t size_, place_ = 0, end_ = 0;
  std::array<std::size_t, 32> recent_offsets_;
};

/// A text in an array of fixed size ends at a zero. Any other may hold zeros, but for a last one.
inline void convert_text(entry const& part, elements text, utf8_text& into) noexcept {
  std::size_t const width = part.element.size;
  if (part.array == abi::payloads::fixed_array) {
    text.count = count_before_zero(text.first, text.count, width);
  } else if (text.count != 0 &&
             count_before_zero(text.first + (text.count - 1) * width, 1, width) == 0) {
    --text.count;
  }
  into.assign(text.first, text.count, width);
}

/// Gives an event the message, category, colour and payload that its structured payloads hold, for
/// as long as this lives. An event that is still without a name takes its schema's.
class payload_attributes {
 public:
  explicit payload_attributes(event& seen) noexcept {
    structured_payloads const all = seen.structured;
    std::string_view schema_name;
    for (std::size_t index = 0; all.first != nullptr && index < all.count; ++index) {
      abi::payloads::data const& payload = all.first[index];
      schema const* const layout = definitions<schema>::find(all.domain, payload.schema);
      if (layout == nullptr || payload.bytes == nullptr) continue;
      if (schema_name.empty()) schema_name = layout->name;
      entry_finder finder{all, *layout, payload.bytes, payload.size};
      for (std::size_t place = 0; place < layout->attributes_end; ++place) {
        take(layout->entries[place], finder.next(), seen);
      }
    }
    if (seen.registered == nullptr && seen.text.empty()) seen.text = schema_name;
  }

  bool is_whole = true;  ///< Each one that a schema declares could be read.

 private:
  void take(entry const& part, std::optional<elements> found, event& into) noexcept {
    if (!part.is_attribute()) return;
    if (!found || (!part.is_text && !part.is_plain())) {
      is_whole = false;
    } else if (part.as == entry::role::category) {
      into.category = load<std::uint32_t>(found->first);
    } else if (part.as == entry::role::color) {
      into.color = load<std::uint32_t>(found->first);
      into.has_color = true;
    } else if (part.as == entry::role::payload) {
      into.payload = part.element.read(found->first);
    } else if (part.is_text) {
      convert_text(part, *found, message_);
      into.text = message_.text.substr(0, message_.text.find('\0'));
      into.registered = nullptr;
    } else {
      into.text = {};
      into.registered = load<void const*>(found->first);
    }
  }

  utf8_text message_;
};

/// Such as `size`, `shape[1]` or `peer.rank`.
struct field_name {
  field_name const* outer;
  std::string_view own;
  std::optional<std::size_t> index;

  /// Calls `put` with each piece.
  template <class Put>
  void spell(Put const& put) const {
    if (outer != nullptr) {
      outer->spell(put);
      put(".");
    }
    put(own);
    if (!index) return;
    char text[22] = "[";
    char* end = std::to_chars(text + 1, text + 21, *index).ptr;
    *end++ = ']';
    put({text, static_cast<std::size_t>(end - text)});
  }
};

/// A number, else a string handle of the tool's, else the text.
struct field_value {
  number quantity;
  void const* registered = nullptr;
  std::string_view text;
};

template <class Visit>
class field_reader {
 public:
  field_reader(structured_payloads all, Visit const& visit) noexcept : all_{all}, visit_{visit} {}

  bool read_all() {
    for (std::size_t index = 0; all_.first != nullptr && index < all_.count; ++index) {
      abi::payloads::data const& payload = all_.first[index];
      if (payload.bytes == nullptr || payload.schema == abi::payloads::only_referred_to) continue;
      entry whole = entry_of_type(all_.domain, payload.schema);
      if (whole.nested != nullptr) {
        read_struct(*whole.nested, payload.bytes, payload.size, nullptr);
      } else if (whole.element.size == 0 || whole.element.size > payload.size) {
        is_whole_ = false;
      } else {
        // A payload may be one value of a predefined type, with no schema.
        if (whole.is_text) whole.array = abi::payloads::fixed_array;
        std::size_t const count = whole.is_text ? payload.size / whole.element.size : 1;
        read_entry(whole, {static_cast<char const*>(payload.bytes), count}, {nullptr, "0", {}});
      }
    }
    return is_whole_ && wants_more_;
  }

 private:
  void read_struct(schema const& layout, void const* bytes, std::size_t size,
                   field_name const* outer) {
    is_whole_ &= layout.is_whole;
    entry_finder finder{all_, layout, bytes, size};
    for (entry const& part : layout.entries) {
      std::optional<elements> const found = finder.next();
      if (part.as == entry::role::none || (part.is_attribute() && outer == nullptr)) continue;
      if (found) read_entry(part, *found, {outer, part.name, {}});
      is_whole_ &= found.has_value();
    }
  }

  void read_entry(entry const& part, elements found, field_name name) {
    if (part.is_text) {
      utf8_text converted;
      convert_text(part, found, converted);
      return give(name, {{}, nullptr, converted.text});
    }
    if (part.is_pointer)
      return give(name, {number::from(load<std::uintptr_t>(found.first)), {}, {}});
    for (std::size_t index = 0; index < found.count && wants_more_; ++index) {
      if (part.array != 0) name.index = index;
      read_element(part, found.first + index * part.element.size, name);
    }
  }

  void read_element(entry const& part, char const* bytes, field_name const& name) {
    if (part.nested != nullptr) return read_struct(*part.nested, bytes, part.element.size, &name);
    if (part.type == abi::payloads::string_handle)
      return give(name, {{}, load<void const*>(bytes), {}});
    if (part.element.read == nullptr) {
      is_whole_ = false;
      return;
    }
    number const quantity = part.element.read(bytes);
    if (part.names != nullptr) {
      for (auto const& [text, value] : part.names->values) {
        if (value == quantity.bits) return give(name, {{}, nullptr, text});
      }
    }
    give(name, {quantity, nullptr, {}});
  }

  void give(field_name const& name, field_value const& value) {
    wants_more_ = wants_more_ && visit_(name, value);
  }

  structured_payloads all_;
  Visit const& visit_;
  bool is_whole_ = true, wants_more_ = true;
};

/// Calls `visit(name, value)` for each field until it returns false. Returns whether it took all
/// that there were. Inlined into each flattened entry point, it would take minutes to compile.
template <class Visit>
[[gnu::noinline]] bool read_fields(structured_payloads all, Visit const& visit) {
  return field_reader<Visit>{all, visit}.read_all();
}

}  // namespace x3d2::nvtx::tool
