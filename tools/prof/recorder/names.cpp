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

}  // namespace x3d2::prof::recorder
