#include "recorder/names.hpp"

#include <array>

#include "recorder/cold_section.hpp"

namespace x3d2::prof::recorder {
namespace {

std::array<std::atomic<name const*>, 65536> table;
std::atomic<bool> full;
std::size_t name_count, name_bytes;

name const* find(name const* first, name const* domain, std::string_view text, std::size_t hash) {
  for (name const* each = first; each; each = each->next_in_bucket) {
    if (each->hash == hash && each->domain == domain && each->text == text) return each;
  }
  return nullptr;
}

}  // namespace

name const& intern(name const* domain, std::string_view text) {
  std::size_t const hash = std::hash<std::string_view>{}(text) + (domain ? domain->hash * 31 : 0);
  auto& bucket = table[hash % table.size()];
  if (auto* known = find(bucket.load(std::memory_order_acquire), domain, text, hash)) return *known;
  if (full.load(std::memory_order_relaxed)) return folded_name();

  cold_section const section;
  if (auto* known = find(bucket.load(), domain, text, hash)) return *known;
  if (name_bytes + text.size() > limits::name_bytes) return folded_name();
  auto* added = new name{domain, std::string{text}, hash, bucket.load()};
  bucket.store(added, std::memory_order_release);
  name_bytes += text.size();
  if (++name_count == limits::names) full = true;
  return *added;
}

name const& folded_name() {
  static auto const* folded = new name{new name{nullptr, "x3d2-prof"}, "(folded)"};
  return *folded;
}

std::string to_utf8(wchar_t const* text) {
  constexpr std::array<std::uint32_t, 4> lead{0x00, 0xc0, 0xe0, 0xf0};
  std::string bytes;
  for (; text && *text; ++text) {
    std::uint32_t code = std::char_traits<wchar_t>::to_int_type(*text);
    if (code > 0x10ffff) code = 0xfffd;
    unsigned rest = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
    bytes += static_cast<char>(lead[rest] | code >> (6 * rest));
    while (rest-- > 0) bytes += static_cast<char>(0x80 | (code >> (6 * rest) & 0x3f));
  }
  return bytes;
}

}  // namespace x3d2::prof::recorder
