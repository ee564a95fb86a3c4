#include "recorder/sampling/sample_store.hpp"

#include <cstring>
#include <functional>

#include "recorder/call_tree.hpp"

namespace x3d2::prof::recorder {
namespace {

using sampling::mix;
using sampling::name_index;

template <class Slot>
struct claim {
  Slot* slot;  ///< Null if the table is too full.
  bool is_new;
};

// The probe is bounded, so that a sample costs no more once a table has filled up.
template <class Slot>
claim<Slot> find_or_claim(Slot* slots, std::size_t size, std::uint64_t key) noexcept {
  constexpr std::size_t longest_probe = 32;
  for (std::size_t probe = 0; probe < longest_probe; ++probe) {
    Slot& slot = slots[mix(mix(0, key), probe) % size];
    std::uint64_t found = live::observe(slot.key);
    if (found == 0 && __atomic_compare_exchange_n(&slot.key, &found, key, false, __ATOMIC_ACQ_REL,
                                                  __ATOMIC_ACQUIRE)) {
      return {&slot, true};
    }
    if (found == key) return {&slot, false};
  }
  return {nullptr, false};
}

struct name_place {
  name_index index;
  bool is_new;
};

// An entry whose text finds no room stays incomplete, as does one whose writer is killed.
template <class Table, class Detail>
name_place store_name(Table& table, std::uint64_t key, std::string_view domain,
                      std::string_view text, Detail detail) noexcept {
  auto const [entry, is_new] = find_or_claim(&table.entries[sampling::first_name],
                                             table.entries.size() - sampling::first_name, key);
  if (!entry) return {sampling::no_room, false};
  name_place const place{static_cast<name_index>(entry - table.entries.data()), is_new};
  std::size_t const bytes = domain.size() + text.size();
  if (!is_new || bytes > table.text.size()) return place;
  std::uint64_t const offset = __atomic_fetch_add(&table.bytes_used, bytes, __ATOMIC_RELAXED);
  if (offset + bytes > table.text.size()) return place;
  domain.copy(table.text.data() + offset, domain.size());
  text.copy(table.text.data() + offset + domain.size(), text.size());
  entry->detail = detail();
  entry->offset = static_cast<std::uint32_t>(offset);
  entry->domain_length = static_cast<std::uint32_t>(domain.size());
  entry->length = static_cast<std::uint32_t>(text.size());
  live::publish(entry->complete, 1U);
  return place;
}

std::uint64_t key_of(node const* range) noexcept {
  if (!range) return 0;
  std::uint64_t key = 1;
  for (; range; range = range->parent) key = mix(key, range->label->hash);
  return key | 1;
}

name_place store_range(sampling::file& into, node const& range) noexcept {
  name const& label = *range.label;
  return store_name(into.paths, key_of(&range),
                    label.domain ? std::string_view{label.domain->text} : "", label.text,
                    [&] { return key_of(range.parent); });
}

// A loop and not recursion, since the handler may run on a small stack.
name_index store_path(sampling::file& into, node const* range) noexcept {
  if (!range) return sampling::no_name;
  name_place const innermost = store_range(into, *range);
  for (bool is_new = innermost.is_new; is_new && (range = range->parent);) {
    is_new = store_range(into, *range).is_new;
  }
  return innermost.index;
}

}  // namespace

name_index store_module(sampling::file& into, std::string_view path) noexcept {
  std::uint64_t const stamp = sampling::file_stamp(path.data());
  std::uint64_t const key = mix(std::hash<std::string_view>{}(path), stamp) | 1;
  return store_name(into.modules, key, "", path, [&] { return stamp; }).index;
}

name_index store_launcher(sampling::stack_tables& into, std::string_view variables) noexcept {
  std::uint64_t const key = std::hash<std::string_view>{}(variables) | 1;
  return store_name(into.launchers, key, "", variables, [] { return 0U; }).index;
}

sampling::place store_samples(sampling::file& into, sample const& taken,
                              std::uint64_t count) noexcept {
  auto const& [range, other_threads, where, system_time] = taken;
  name_index const path = store_path(into, range);
  sampling::place const place{where.file_offset & mask<sampling::offset_bits>,
                              where.module & mask<sampling::module_bits>,
                              path & mask<sampling::path_bits>,
                              other_threads,
                              system_time,
                              true};
  std::uint64_t key = 0;
  std::memcpy(&key, &place, sizeof key);
  auto* const counter = find_or_claim(into.counters.data(), into.counters.size(), key).slot;
  __atomic_fetch_add(counter ? &counter->count : &into.unplaced[path][other_threads], count,
                     __ATOMIC_RELAXED);
  return place;
}

}  // namespace x3d2::prof::recorder
