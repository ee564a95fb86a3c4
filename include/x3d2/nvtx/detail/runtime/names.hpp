// SPDX-License-Identifier: BSD-3-Clause
// The names of events, categories and threads. All that depends only on an event's name is worked
// out once, when it is first seen.
#pragma once

#include <x3d2/nvtx/detail/runtime/modules.hpp>

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>

X3D2_NVTX_DETAIL_BEGIN_HIDDEN

/// A label and a domain as five words, which are compared without reading any text.
struct site_key {
  char const* text;
  std::size_t size;
  char const* file;
  std::uint64_t line_and_flags;
  domain_entry* domain;

  [[nodiscard]] constexpr label_site place() const noexcept {
    return {file, static_cast<unsigned>(line_and_flags),
            static_cast<unsigned>(line_and_flags >> 32U)};
  }

  X3D2_NVTX_DETAIL_INLINE constexpr bool operator==(site_key const& other) const noexcept {
    return text == other.text && line_and_flags == other.line_and_flags && file == other.file &&
           size == other.size && domain == other.domain;
  }
};

X3D2_NVTX_DETAIL_INLINE constexpr site_key key_of(domain_entry* in, label_text text,
                                                  label_site place, unsigned unit = 0) noexcept {
  return {text.data, text.size, place.file, line_and_flags_of(place, unit), in};
}

/// One call of the API.
struct annotation {
  site_key key;
  std::string_view name;
  event_attributes const* attributes;  // may be null
};

/// Memory for the length of a call. A little needs no allocation.
class scratch_buffer {
 public:
  X3D2_NVTX_DETAIL_INLINE scratch_buffer() noexcept { little_[0] = '\0'; }
  scratch_buffer(scratch_buffer const&) = delete;
  scratch_buffer& operator=(scratch_buffer const&) = delete;
  X3D2_NVTX_DETAIL_INLINE ~scratch_buffer() {
    if (more_ != nullptr) os::release(more_);
  }

  /// Once only. Null if there is no memory.
  char* reserve(std::size_t size) noexcept {
    if (size <= sizeof little_) return little_;
    return more_ = static_cast<char*>(os::allocate_zeroed(size));
  }

  /// In place of `reserve`: a C string, as NVTX needs. With no memory, a long one is cut.
  char const* terminated(std::string_view text) noexcept {
    char* const whole = reserve(text.size() + 1);
    char* const copy = whole != nullptr ? whole : little_;
    std::size_t const size = whole != nullptr ? text.size() : sizeof little_ - 1;
    if (size != 0) std::memcpy(copy, text.data(), size);
    copy[size] = '\0';
    return copy;
  }

 private:
  char* more_ = nullptr;
  alignas(std::uint64_t) char little_[512];
};

/// A hue from the hash, at one saturation and brightness, on which dark text stays readable.
constexpr std::uint32_t color_from(std::uint64_t hash) noexcept {
  constexpr std::uint32_t low = 0x60;
  constexpr std::uint32_t high = 0xe8;
  auto const bits = static_cast<std::uint32_t>(hash >> 32U);
  std::uint32_t const between = low + (bits >> 8U) % (high - low);
  std::uint32_t const strongest = bits % 3;
  std::uint32_t const weakest = (strongest + 1 + (bits >> 7U) % 2) % 3;
  std::uint32_t const third = 3 - strongest - weakest;
  return 0xff000000U | high << 8 * strongest | low << 8 * weakest | between << 8 * third;
}

/// Decides an entry's colour, and what the filter and the capture window make of it.
X3D2_NVTX_DETAIL_COLD void apply_settings(name_entry& entry, std::string_view name) noexcept {
  std::string_view const domain_name = text_of(entry.domain);
  entry.argb = color_from(entry.hash - (entry.domain != nullptr ? entry.domain->hash : 0));
  entry.passes = process().filter.size == 0 || apply_filter(name, domain_name);
  entry.is_capture_target = is_capture_target(name, domain_name);
}

inline void tell_site(void* domain_handle, char const* text, label_site place) noexcept {
  if (process().tell_site != nullptr && file_of(place) != nullptr) {
    process().tell_site(domain_handle, text, place.file, place.line);
  }
}

X3D2_NVTX_DETAIL_RARE name_entry* add_name(reentry_guard const& call,
                                           annotation const& given) noexcept {
  entry_table& table = process().names;
  domain_entry* const in = given.key.domain;
  if (has_room(table, name_limits(), given.name.size())) {
    spin_lock_guard const guard{call};
    if (name_entry* const known = find(table, name_limits(), in, given.name)) return known;
    if (name_entry* const added = prepare(table, name_limits(), in, given.name)) {
      apply_settings(*added, given.name);
      if (added->passes) {
        void* const domain_handle = handle_of(call, in);
        added->handle = register_string(domain_handle, c_string_of(*added));
        tell_site(domain_handle, c_string_of(*added), given.key.place());
      }
      publish(table, name_limits(), *added);
      return added;
    }
  }
  warn_once(warning::too_many_names,
            {"past 65,536 names or 16 MiB of them, '", given.name,
             "' and later new names are sent as plain text; build names that seldom repeat with "
             "X3D2_NVTX_RANGE_FMT"});
  return nullptr;
}

/// A name made ready to send: its entry in the table, or one that lives only for this call. If it
/// passes the filter, its domain has a handle.
class resolved_name {
 public:
  /// `known` is the entry, if the caller has it.
  X3D2_NVTX_DETAIL_INLINE resolved_name(reentry_guard const& call, annotation const& given,
                                        name_entry* known) noexcept
      : entry_{known} {
    if (entry_ == nullptr && (given.key.place().flags & label_site::registered) != 0) {
      entry_ = find(process().names, name_limits(), given.key.domain, given.name);
      if (entry_ == nullptr) entry_ = add_name(call, given);
    }
    if (entry_ == nullptr) keep_as_plain_text(call, given);
  }
  resolved_name(resolved_name const&) = delete;
  resolved_name& operator=(resolved_name const&) = delete;

  [[nodiscard]] name_entry& entry() const noexcept { return *entry_; }
  [[nodiscard]] bool in_table() const noexcept { return entry_ != &temporary_; }
  [[nodiscard]] char const* c_string() const noexcept {
    return in_table() ? c_string_of(*entry_) : plain_text_;
  }

 private:
  X3D2_NVTX_DETAIL_COLD void keep_as_plain_text(reentry_guard const& call,
                                                annotation const& given) noexcept {
    entry_ = &temporary_;
    temporary_.domain = given.key.domain;
    temporary_.hash = hash_in(given.key.domain, given.name);
    apply_settings(temporary_, given.name);
    if (!temporary_.passes) return;
    plain_text_ = copy_.terminated(given.name);
    tell_site(handle_of(call, given.key.domain), plain_text_, given.key.place());
  }

  name_entry* entry_;
  char const* plain_text_ = nullptr;
  name_entry temporary_{};
  scratch_buffer copy_{};
};

/// A tool hears the first name that a category is given in each domain.
X3D2_NVTX_DETAIL_ENTRY void name_category(domain_entry* in, std::uint32_t id,
                                          char const* name) noexcept {
  if (!confirm_sending()) return;
  reentry_guard const call;
  if (call.nested) return;
  char key[1 + sizeof id] = {};  // it begins as no file's name does
  std::memcpy(key + 1, &id, sizeof id);
  bool is_new = false;
  if (keep_text(call, in, {key, sizeof key}, is_new) == nullptr) {
    warn_once(warning::too_many_categories,
              {"past 8,192 named categories and source files, the category '", name,
               "' and later ones go without a name"});
  }
  if (is_new) send_category_name(handle_of(call, in), id, name);
}

/// Calls `send_name` with a C string, if a tool listens.
X3D2_NVTX_DETAIL_ENTRY void name_resource(label_text name, void* resource,
                                          void (*send_name)(void*, char const*)) noexcept {
  if (!confirm_sending()) return;
  reentry_guard const call;
  if (!call.nested) send_name(resource, scratch_buffer{}.terminated(view_of(name)));
}

X3D2_NVTX_DETAIL_ENTRY void name_this_thread(label_text name) noexcept {
  name_resource(name, nullptr,
                [](void*, char const* text) { send_thread_name(os::thread_id(), text); });
}

X3D2_NVTX_DETAIL_END_HIDDEN
