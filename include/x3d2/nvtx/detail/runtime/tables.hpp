// SPDX-License-Identifier: BSD-3-Clause
// The process's texts and domains, looked up by content with no lock. A table never moves or
// removes an entry, and NVTX hears of a domain only when an event in it is sent.
#pragma once

#include <x3d2/nvtx/detail/runtime/nvtx_calls.hpp>

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <new>
#include <string_view>

X3D2_NVTX_DETAIL_BEGIN_HIDDEN

template <class Word>
X3D2_NVTX_DETAIL_INLINE std::uint64_t load(char const* first) noexcept {
  Word word;
  std::memcpy(&word, first, sizeof word);
  return word;
}

/// The same in every run and in every release, since colours and the shared tables rest on it.
/// Texts of one size, up to `fully_hashed` bytes, never share a hash.
X3D2_NVTX_DETAIL_OUTLINE std::uint64_t hash_of(std::string_view text) noexcept {
  auto const mix = [](std::uint64_t value) {
    value *= 0x9e3779b97f4a7c15U;
    return value ^ (value >> 32U);
  };
  char const* const first = text.data();
  std::size_t const size = text.size();
  std::uint64_t hash = size;
  std::uint64_t tail = 0;  // its loads may overlap
  if (size >= 8) {
    for (std::size_t at = 0; at + 8 < size; at += 8) {
      hash = mix(hash ^ load<std::uint64_t>(first + at));
    }
    tail = load<std::uint64_t>(first + size - 8);
  } else if (size >= 4) {
    tail = load<std::uint32_t>(first) << 32U | load<std::uint32_t>(first + size - 4);
  } else if (size > 0) {
    tail = load<std::uint8_t>(first) << 16U | load<std::uint8_t>(first + size / 2) << 8U |
           load<std::uint8_t>(first + size - 1);
  }
  return mix(mix(hash ^ tail));
}

inline constexpr std::size_t fully_hashed = 8;

inline char const* c_string_of(table_entry const& entry) noexcept {
  return reinterpret_cast<char const*>(&entry + 1);
}

inline std::string_view text_of(table_entry const* entry) noexcept {
  return entry != nullptr ? std::string_view{c_string_of(*entry), entry->size} : "";
}

inline std::uint64_t hash_in(domain_entry const* in, std::string_view text) noexcept {
  return hash_of(text) + (in != nullptr ? in->hash : 0);
}

/// A table's limits. It has twice `count` slots, a power of two, so probes stay short and end.
struct table_limits {
  std::size_t count;
  std::size_t bytes;
  bool is_shared = true;  // or else one module's own

  [[nodiscard]] constexpr std::uint64_t slot(std::uint64_t probe) const noexcept {
    return probe & (2 * count - 1);
  }
};

// Modules share these tables, so their counts may never change.
constexpr table_limits name_limits() noexcept { return {65536, std::size_t{16} << 20U}; }
constexpr table_limits domain_limits() noexcept {
  return {module_memory::domain_slot_count / 2, std::size_t{1} << 20U};
}
constexpr table_limits text_limits() noexcept { return {8192, std::size_t{4} << 20U}; }

X3D2_NVTX_DETAIL_OUTLINE table_entry* find(entry_table const& table, table_limits limits,
                                           domain_entry const* in, std::string_view text) noexcept {
  auto const* const slots = table.slots.load_acquire();
  if (slots == nullptr) return nullptr;
  std::uint64_t const hash = hash_in(in, text);
  for (std::uint64_t probe = hash;; ++probe) {
    table_entry* const entry = slots[limits.slot(probe)].load_acquire();
    if (entry == nullptr ||
        (entry->hash == hash && entry->domain == in && entry->size == text.size() &&
         (text.size() <= fully_hashed ||
          std::memcmp(c_string_of(*entry), text.data(), text.size()) == 0)))
      return entry;
  }
}

inline bool has_room(entry_table const& table, table_limits limits, std::size_t size) noexcept {
  return table.count < limits.count && table.bytes + size <= limits.bytes;
}

/// An entry that no other thread sees until `publish`, or null if there is no room or no memory.
/// The caller holds the process's lock.
X3D2_NVTX_DETAIL_RARE table_entry* prepare(entry_table& table, table_limits limits,
                                           domain_entry* in, std::string_view text) noexcept {
  if (!has_room(table, limits, text.size())) return nullptr;
  module_memory* const store = limits.is_shared ? shared_memory() : &own_memory;
  if (table.slots == nullptr) {
    table.slots = static_cast<atomic<table_entry*>*>(
        keep_in(store, 2 * limits.count * sizeof(atomic<table_entry*>)));
  }
  if (table.slots == nullptr) return nullptr;
  // A `domain` or an `async_range` points to its domain's entry, and may outlive every module that
  // shares this table. No program can name the entries that begin with a terminator.
  bool const is_handed_out = &table == &process().domains && text.front() != '\0';
  void* const memory =
      keep_in(is_handed_out ? nullptr : store, sizeof(table_entry) + text.size() + 1);
  if (memory == nullptr) return nullptr;
  if (!text.empty()) {
    std::memcpy(static_cast<char*>(memory) + sizeof(table_entry), text.data(), text.size());
  }
  table.count.fetch_add(1);
  table.bytes.fetch_add(text.size());
  auto* const entry = new (memory) table_entry{};
  entry->hash = hash_in(in, text);
  entry->domain = in;
  entry->size = text.size();
  return entry;
}

X3D2_NVTX_DETAIL_RARE void publish(entry_table& table, table_limits limits,
                                   table_entry& entry) noexcept {
  atomic<table_entry*>* const slots = table.slots;
  std::uint64_t probe = entry.hash;
  while (slots[limits.slot(probe)] != nullptr) ++probe;
  slots[limits.slot(probe)] = &entry;
}

/// Null if there is no room or no memory.
X3D2_NVTX_DETAIL_COLD table_entry* find_or_add(reentry_guard const& call, entry_table& table,
                                               table_limits limits, domain_entry* in,
                                               std::string_view text, bool& is_new) noexcept {
  table_entry* entry = find(table, limits, in, text);
  if (entry != nullptr || !has_room(table, limits, text.size())) return entry;
  spin_lock_guard const guard{call};
  entry = find(table, limits, in, text);
  is_new = entry == nullptr && (entry = prepare(table, limits, in, text)) != nullptr;
  if (is_new) publish(table, limits, *entry);
  return entry;
}

X3D2_NVTX_DETAIL_RARE domain_entry* add_domain(std::string_view name) noexcept {
  reentry_guard const call;
  if (call.nested) return nullptr;
  bool is_new = false;
  domain_entry* const added =
      find_or_add(call, process().domains, domain_limits(), nullptr, name, is_new);
  if (added == nullptr) {
    warn_once(warning::too_many_domains, {"past 4,096 domains or 1 MiB of their names, '", name,
                                          "' and later ones are sent as the default domain"});
  }
  return added;
}

X3D2_NVTX_DETAIL_INLINE domain_entry* domain_named(std::string_view name) noexcept {
  if (name.empty()) return nullptr;
  domain_entry* const known = find(process().domains, domain_limits(), nullptr, name);
  return known != nullptr ? known : add_domain(name);
}

X3D2_NVTX_DETAIL_RARE void create_domain_handle(reentry_guard const& call,
                                                domain_entry& entry) noexcept {
  spin_lock_guard const guard{call};
  if (entry.has_handle) return;
  entry.handle = create_domain(c_string_of(entry));
  entry.has_handle = true;
}

/// For a domain in which an event has been sent.
inline void* known_handle_of(domain_entry const* entry) noexcept {
  return entry != nullptr ? entry->handle : nullptr;
}

inline void* handle_of(reentry_guard const& call, domain_entry* entry) noexcept {
  if (entry != nullptr && !entry->has_handle.load_acquire()) {
    create_domain_handle(call, *entry);
  }
  return known_handle_of(entry);
}

// Users name the shared symbol in their link flags and it cannot grow, so the `process_extension`
// hangs from a domain whose name no program can give to NVTX.

inline atomic<process_extension*> known_extension{};

constexpr std::string_view extension_name() noexcept { return {"\0extension_v1", 13}; }

X3D2_NVTX_DETAIL_RARE process_extension* find_extension() noexcept {
  table_entry const* const holder =
      find(process().domains, domain_limits(), nullptr, extension_name());
  if (holder != nullptr) known_extension = static_cast<process_extension*>(holder->handle);
  return known_extension;
}

/// Null until some module has found a tool, and if there was no memory then.
inline process_extension* extension() noexcept {
  process_extension* const known = known_extension;
  return known != nullptr ? known : find_extension();
}

/// The caller holds the process's lock.
X3D2_NVTX_DETAIL_RARE void add_extension() noexcept {
  if (find_extension() != nullptr) return;
  entry_table& table = process().domains;
  void* const memory = keep_in(shared_memory(), sizeof(process_extension));
  table_entry* const holder =
      memory != nullptr ? prepare(table, domain_limits(), nullptr, extension_name()) : nullptr;
  if (holder == nullptr) return;
  table.count = table.count - 1;  // the limit is the user's
  holder->handle = memory;
  publish(table, domain_limits(), *holder);
}

/// The process's one copy of a text, or null past the limits. Says whether it is new.
X3D2_NVTX_DETAIL_COLD table_entry* keep_text(reentry_guard const& call, domain_entry* in,
                                             std::string_view text, bool& is_new) noexcept {
  process_extension* const shared_tables = extension();
  if (shared_tables == nullptr) return nullptr;
  return find_or_add(call, shared_tables->texts, text_limits(), in, text, is_new);
}

X3D2_NVTX_DETAIL_END_HIDDEN
