// The process's domains. NVTX hears of one only when an event in it is sent.
#pragma once

#include <x3d2/nvtx/detail/exclusion.hpp>
#include <x3d2/nvtx/detail/nvtx_table.hpp>
#include <x3d2/nvtx/detail/record_table.hpp>
#include <x3d2/nvtx/detail/warn.hpp>

#include <atomic>
#include <string_view>

X3D2_NVTX_DETAIL_BEGIN_HIDDEN

constexpr table_limits domain_limits() noexcept { return {4096, std::size_t{1} << 20U}; }

X3D2_NVTX_DETAIL_COLD record* add_domain(record_key const& key) noexcept {
  visit const call;
  if (call.nested) return nullptr;
  record_table& table = process().domains;
  hold const guard{call};
  if (record* const known = find(table, domain_limits(), key)) return known;
  record* const added = prepare(table, domain_limits(), key);
  if (added != nullptr) {
    publish(table, domain_limits(), *added);
  } else {
    warn_once(warning::too_many_domains, {"past 4,096 domains or 1 MiB of their names, '", key.text,
                                          "' and later ones are sent as the default domain"});
  }
  return added;
}

X3D2_NVTX_DETAIL_OUTLINE record* find_domain(std::string_view name) noexcept {
  if (name.empty()) return nullptr;
  record_key const key{nullptr, name};
  record* const known = find(process().domains, domain_limits(), key);
  return known != nullptr ? known : add_domain(key);
}

template <class Tag>
X3D2_NVTX_DETAIL_INLINE record* find_tag_domain() noexcept {
  static std::atomic<record*> cache{};
  record* entry = cache.load(std::memory_order_acquire);
  if (entry == nullptr && (entry = find_domain(Tag::name)) != nullptr) cache = entry;
  return entry;
}

X3D2_NVTX_DETAIL_COLD void create_domain_handle(visit const& call, record& entry) noexcept {
  hold const guard{call};
  if (entry.has_handle) return;
  entry.handle = nvtxDomainCreateA(c_string_of(entry));
  entry.has_handle = true;
}

/// For a domain in which an event has been sent.
inline void* known_handle_of(record const* entry) noexcept {
  return entry != nullptr ? entry->handle : nullptr;
}

inline nvtxDomainHandle_t handle_of(visit const& call, record* entry) noexcept {
  if (entry != nullptr && !entry->has_handle.load(std::memory_order_acquire)) {
    create_domain_handle(call, *entry);
  }
  return static_cast<nvtxDomainHandle_t>(known_handle_of(entry));
}

X3D2_NVTX_DETAIL_END_HIDDEN
