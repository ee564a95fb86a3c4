#include "recorder/packed_fields.hpp"

#include "recorder/cold_section.hpp"
#include "recorder/names.hpp"
#include "tool/payloads.hpp"

namespace x3d2::prof::recorder {
namespace {

using live::trace_field;
using nvtx::tool::number;

constexpr trace_field::type type_of(number::type given) noexcept {
  return static_cast<trace_field::type>(given);
}
static_assert(type_of(number::type::none) == trace_field::type::text &&
              type_of(number::type::unsigned_integer) == trace_field::type::unsigned_integer &&
              type_of(number::type::signed_integer) == trace_field::type::signed_integer &&
              type_of(number::type::float32) == trace_field::type::float32 &&
              type_of(number::type::float64) == trace_field::type::float64);

std::string_view bytes_of(trace_field const& field) noexcept {
  return {reinterpret_cast<char const*>(&field), sizeof field};
}

/// Cuts between two characters of UTF-8.
std::string_view shortened(std::string_view text) noexcept {
  std::size_t size = trace_field::longest_text;
  if (text.size() <= size) return text;
  for (int back = 0; back < 3 && (text[size] & 0xc0) == 0x80; ++back) --size;
  return text.substr(0, size);
}

}  // namespace

bool packed_fields::read(nvtx::tool::structured_payloads payloads) noexcept {
  bool is_whole = true;
  auto const add = [&](nvtx::tool::field_name const& name, nvtx::tool::field_value value) {
    if (value.registered) value.text = static_cast<site const*>(value.registered)->label->text;
    std::string_view const text = shortened(value.text);
    std::size_t name_bytes = 0;
    name.spell([&](std::string_view part) { name_bytes += part.size(); });
    std::size_t const size = sizeof(trace_field) + name_bytes + text.size();
    if (bytes_.size() + size > trace_field::most_bytes || !make_room(size)) return false;
    is_whole &= text.size() == value.text.size();
    bytes_ += bytes_of({type_of(value.quantity.of), static_cast<std::uint16_t>(name_bytes),
                        static_cast<std::uint16_t>(text.size()), value.quantity.bits});
    name.spell([&](std::string_view part) { bytes_ += part; });
    bytes_ += text;
    return true;
  };
  if (nvtx::tool::read_fields(payloads, add) && is_whole) return true;
  if (make_room(sizeof(trace_field))) bytes_ += bytes_of({trace_field::type::cut, 0, 0, 0});
  return false;
}

void packed_fields::take(packed_fields& from) noexcept {
  clear();
  if (!from.bytes_.empty()) bytes_.swap(from.bytes_);
}

void packed_fields::put_first(packed_fields& opening) noexcept {
  if (opening.bytes_.empty()) return;
  if (opening.make_room(bytes_.size())) opening.bytes_ += bytes_;
  take(opening);
}

// A range that threw here would lose its push or its pop, and not only its fields.
bool packed_fields::make_room(std::size_t more) noexcept {
  if (more <= bytes_.capacity() - bytes_.size()) return true;
  try {
    cold_section const section;
    bytes_.reserve(bytes_.size() + more);
    return true;
  } catch (std::exception const&) {
    return false;
  }
}

}  // namespace x3d2::prof::recorder
