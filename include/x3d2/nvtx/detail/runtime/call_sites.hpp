// SPDX-License-Identifier: BSD-3-Clause
// What each call site of this module resolved to, so that its next event needs no other look-up.
//
// A site is known by the addresses of its name and file. That is sound only for text that cannot
// change, such as a literal of this module. Any other text is first found by its content, and the
// address of the process's own copy stands in for it.
#pragma once

#include <x3d2/nvtx/detail/runtime/names.hpp>

#include <cstdint>
#include <cstdio>
#include <cstring>
#include <new>
#include <string_view>

X3D2_NVTX_DETAIL_BEGIN_HIDDEN

// A frame's origin says which name and call site opened it: the site's number, or zero, below some
// bits of the name's hash. A macro's range has `macro_bits` for those. Release 1.0 leaves it zero.

inline constexpr std::uint32_t site_number_mask = process_extension::most_sites;
inline constexpr std::uint32_t macro_bits = 1U << 30U;

/// Never zero, nor `macro_bits`.
constexpr std::uint32_t name_bits_from(std::uint64_t hash) noexcept {
  return (static_cast<std::uint32_t>(hash) | 1U << 31U) & ~site_number_mask;
}

inline std::uint32_t name_bits_of(name_entry const& name) noexcept {
  return name_bits_from(name.hash);
}

inline std::uint32_t name_bits_of(domain_entry const* in, std::string_view name) noexcept {
  return name_bits_from(hash_in(in, name));
}

inline std::uint32_t origin_bits_of(site_key const& key, name_entry const* name) noexcept {
  if ((key.place().flags & label_site::from_macro) != 0) return macro_bits;
  return name != nullptr ? name_bits_of(*name) : 0;
}

inline bool is_from_macro(frame const& open) noexcept {
  return open.stack_address == 0 && (open.origin & ~site_number_mask) == macro_bits;
}

inline site_entry const* site_of(frame const& open) noexcept {
  process_extension const* const lists = open.stack_address == 0 ? extension() : nullptr;
  return lists != nullptr ? lists->sites[open.origin & site_number_mask].load() : nullptr;
}

/// By the text where the site has it, else by the hash. `bits` are the name's.
inline bool is_named(frame const& open, std::string_view name, std::uint32_t bits) noexcept {
  if ((open.origin & ~site_number_mask) != bits) return false;
  site_entry const* const site = site_of(open);
  return site == nullptr || site->name == nullptr || text_of(site->name) == name;
}

/// An open range as a warning names it: `'halo' (solver.cpp:12)`, or as much of that as is known.
struct range_description {
  X3D2_NVTX_DETAIL_RARE explicit range_description(frame const& open) noexcept {
    site_entry const none{};
    site_entry const& site = site_of(open) != nullptr ? *site_of(open) : none;
    int const size = site.name != nullptr
                         ? std::snprintf(text, sizeof text, "'%.80s'", c_string_of(*site.name))
                         : std::snprintf(text, sizeof text, "a range");
    if (site.file == nullptr || size < 0) return;
    std::size_t const file_size = std::strlen(site.file);
    std::snprintf(text + size, sizeof text - static_cast<std::size_t>(size), " (%.100s:%u)",
                  site.file + (file_size > 100 ? file_size - 100 : 0), site.line);
  }

  char text[200];
};

/// Never changed once others can see it, and never freed.
struct call_site {
  site_key key;
  call_site const* next_in_bucket;
  name_entry* name;  // null for a site that is remembered only as a place
  frame pushed;      // as a direct push leaves it on the stack, but for the token
  void* domain_handle;
  nvtx_event event;
};

class site_table {
 public:
  X3D2_NVTX_DETAIL_INLINE call_site const* find(site_key const& key) const noexcept {
    call_site const* site = buckets_[bucket_of(key)].load_acquire();
    while (X3D2_NVTX_DETAIL_LIKELY(site != nullptr) &&
           X3D2_NVTX_DETAIL_UNLIKELY(!(site->key == key))) {
      site = site->next_in_bucket;
    }
    return site;
  }

  /// The caller holds the process's lock.
  void add(call_site& site) noexcept {
    site.next_in_bucket = buckets_[bucket_of(site.key)];
    buckets_[bucket_of(site.key)] = &site;
  }

 private:
  static constexpr unsigned bucket_bits = 10;

  X3D2_NVTX_DETAIL_INLINE static std::uint32_t bucket_of(site_key const& key) noexcept {
    auto const address = static_cast<std::uint32_t>(reinterpret_cast<std::uintptr_t>(key.text));
    auto const line = static_cast<std::uint32_t>(key.line_and_flags);
    return (address + line) * 0x9e3779b1U >> (32U - bucket_bits);
  }

  atomic<call_site const*> buckets_[1U << bucket_bits] = {};
};

/// The sites whose events go straight to NVTX.
inline site_table direct_sites;

/// The rest: filtered, counted by the capture window, or with a name that is not remembered.
inline site_table other_sites;

/// Sites whose name is made at run time. They may not use up the process's list.
inline constexpr unsigned most_varying_sites = 1024;
inline atomic<unsigned> varying_sites{};

inline atomic<bool> is_past_site_limit{};

X3D2_NVTX_DETAIL_OUTLINE call_site const* find_call_site(site_key const& key) noexcept {
  call_site const* const direct = direct_sites.find(key);
  return direct != nullptr ? direct : other_sites.find(key);
}

X3D2_NVTX_DETAIL_INLINE site_key with_text_of(name_entry const& name,
                                              site_key const& key) noexcept {
  return {c_string_of(name), name.size, key.file, key.line_and_flags, key.domain};
}

/// The direct site of a name that is made at run time, or null.
X3D2_NVTX_DETAIL_OUTLINE call_site const* direct_site_by_content(annotation const& given) noexcept {
  bool const is_registered = (given.key.place().flags & label_site::registered) != 0;
  if (!is_registered || varying_sites.load_relaxed() == 0) return nullptr;
  name_entry const* const name = find(process().names, name_limits(), given.key.domain, given.name);
  return name != nullptr ? direct_sites.find(with_text_of(*name, given.key)) : nullptr;
}

/// Whether the site is known, and its events go nowhere.
inline bool is_filtered(site_key const& key) noexcept {
  call_site const* const site = other_sites.find(key);
  name_entry const* const name = site != nullptr ? site->name : nullptr;
  return name != nullptr && !name->passes && !name->is_capture_target;
}

inline bool is_lasting(site_key const& key, char const* text) noexcept {
  return module_constants.holds(text) || (key.place().flags & label_site::lasting) != 0;
}

/// Gives a site its event, and tells a tool that asks for sites.
inline void prepare_event(call_site& site, name_entry const& name, char const* file) noexcept {
  site.domain_handle = known_handle_of(name.domain);
  void* handle = nullptr;
  if (register_site != nullptr) {
    label_site const place = site.key.place();
    bool const has_address = (place.flags & label_site::file_is_return_address) != 0;
    x3d2_nvtx_call_site const told{c_string_of(name), file, place.line,
                                   place.flags >> label_site::unit_shift,
                                   has_address ? place.file : nullptr};
    handle = register_site(site.domain_handle, &told);
  }
  site.event = event_named(c_string_of(name), handle != nullptr ? handle : name.handle, name.argb);
}

/// A site's number in the process's list, or zero past the limit. A plugin that is loaded again
/// finds the entries that it made before. The caller holds the process's lock.
inline std::uint32_t list_site(process_extension& lists, site_entry const& wanted) noexcept {
  for (std::uint32_t number = 1; number <= sites_before_start; ++number) {
    site_entry const& listed = *lists.sites[number].load_relaxed();
    if (listed.name == wanted.name && listed.file == wanted.file && listed.line == wanted.line) {
      return number;
    }
  }
  std::uint32_t const number = lists.site_count + 1;
  void* const memory =
      number <= process_extension::most_sites ? keep_in(shared_memory(), sizeof wanted) : nullptr;
  if (memory == nullptr) return 0;
  lists.site_count = number;
  lists.sites[number] = new (memory) site_entry{wanted};
  return number;
}

/// Null past the limit, where a site takes no lock.
X3D2_NVTX_DETAIL_RARE call_site const* add_call_site(reentry_guard const& call, site_key const& key,
                                                     name_entry* name) noexcept {
  process_extension* const lists = extension();
  if (lists == nullptr || is_past_site_limit) return nullptr;
  spin_lock_guard const guard{call};
  if (call_site const* const known = find_call_site(key)) return known;

  // The file is copied, since a range may outlive its module.
  bool is_new = false;
  char const* file = file_of(key.place());
  table_entry const* const kept =
      file != nullptr ? keep_text(call, nullptr, file, is_new) : nullptr;
  file = kept != nullptr ? c_string_of(*kept) : nullptr;
  std::uint32_t const number = list_site(*lists, {name, file, key.place().line});
  void* const memory = number != 0 ? keep_in(&own_memory, sizeof(call_site)) : nullptr;
  if (memory == nullptr) {
    is_past_site_limit = true;
    warn_once(warning::too_many_sites,
              {"past 16,383 call sites, new ones cost more and show the first line of their name"});
    return nullptr;
  }

  frame const pushed{
      token::none, key.domain, 0, true, false, false, number | origin_bits_of(key, name)};
  auto* const site = new (memory) call_site{key, nullptr, name, pushed, nullptr, {}};
  bool const is_sent = name != nullptr && name->passes;
  if (is_sent) prepare_event(*site, *name, file);
  (is_sent && !name->is_capture_target ? direct_sites : other_sites).add(*site);
  return site;
}

/// For an annotation whose own addresses are not those of a known site. May be null.
inline call_site const* call_site_by_content(reentry_guard const& call, site_key key,
                                             resolved_name const& name) noexcept {
  if (!is_lasting(key, key.file) && file_of(key.place()) != nullptr) {
    bool is_new = false;
    table_entry const* const kept = keep_text(call, nullptr, key.file, is_new);
    if (kept == nullptr) return nullptr;
    key.file = c_string_of(*kept);
  }
  if (name.in_table()) {
    bool const varies = !is_lasting(key, key.text);
    if (varies) key = with_text_of(name.entry(), key);
    if (call_site const* const known = find_call_site(key)) return known;
    if (!varies || varying_sites < most_varying_sites) {
      if (varies) varying_sites.fetch_add(1);
      return add_call_site(call, key, &name.entry());
    }
  }
  key.text = nullptr;
  key.size = label_text::unmeasured - 1;  // as no label has
  call_site const* const known = find_call_site(key);
  return known != nullptr ? known : add_call_site(call, key, nullptr);
}

X3D2_NVTX_DETAIL_END_HIDDEN
