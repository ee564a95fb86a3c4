// The process's names. All that depends only on a name is worked out once, when it is first seen.
#pragma once

#include <x3d2/nvtx/detail/domains.hpp>
#include <x3d2/nvtx/detail/exclusion.hpp>
#include <x3d2/nvtx/detail/filter.hpp>
#include <x3d2/nvtx/detail/nvtx_table.hpp>
#include <x3d2/nvtx/detail/record_table.hpp>
#include <x3d2/nvtx/detail/warn.hpp>
#include <x3d2/nvtx/label.hpp>

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <string_view>

X3D2_NVTX_DETAIL_BEGIN_HIDDEN

constexpr table_limits name_limits() noexcept { return {65536, std::size_t{16} << 20U}; }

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
X3D2_NVTX_DETAIL_COLD void judge(record& entry, record_key const& key) noexcept {
  process_state const& shared = process();
  capture_spec const& window = shared.capture.spec;
  std::string_view const domain_name = text_of(key.domain);
  entry.argb = color_from(key.hash - (key.domain != nullptr ? key.domain->hash : 0));
  entry.passes = shared.filter.empty() || passes_filter(shared.filter, key.text, domain_name);
  entry.is_capture_target =
      window.is_set() && window.target.selects(key.text, domain_name, wildcards::off);
}

inline void tell_site(nvtxDomainHandle_t domain_handle, char const* text,
                      label const& name) noexcept {
  if (process().tell_site != nullptr && name.site_.file != nullptr) {
    process().tell_site(domain_handle, text, name.site_.file, name.site_.line);
  }
}

X3D2_NVTX_DETAIL_COLD record* add_name(visit const& call, record_key const& key,
                                       label const& name) noexcept {
  record_table& table = process().names;
  if (has_room(table, name_limits(), key.text.size())) {
    hold const guard{call};
    if (record* const known = find(table, name_limits(), key)) return known;
    if (record* const added = prepare(table, name_limits(), key)) {
      judge(*added, key);
      if (added->passes) {
        auto* const domain_handle = handle_of(call, key.domain);
        added->handle = nvtxDomainRegisterStringA(domain_handle, c_string_of(*added));
        tell_site(domain_handle, c_string_of(*added), name);
      }
      publish(table, name_limits(), *added);
      return added;
    }
  }
  warn_once(warning::too_many_names,
            {"past 65,536 names or 16 MiB of them, '", key.text,
             "' and later new names are sent as plain text; build names that seldom repeat with "
             "X3D2_NVTX_RANGE_FMT"});
  return nullptr;
}

/// A name made ready to send: its record in the table, or one that lives only for this call. If it
/// passes the filter, its domain has a handle.
class resolved_name {
 public:
  X3D2_NVTX_DETAIL_OUTLINE resolved_name(visit const& call, record* in,
                                         label const& name) noexcept {
    record_key const key{in, name.text()};
    if (name.site_.is_registered != 0) entry_ = find(process().names, name_limits(), key);
    if (entry_ == nullptr) resolve_new(call, key, name);
  }
  resolved_name(resolved_name const&) = delete;
  resolved_name& operator=(resolved_name const&) = delete;
  X3D2_NVTX_DETAIL_INLINE ~resolved_name() {
    if (long_text_ != nullptr) std::free(long_text_);
  }

  [[nodiscard]] record& entry() const noexcept { return *entry_; }
  [[nodiscard]] bool in_table() const noexcept { return entry_ != &temporary_; }
  [[nodiscard]] char const* c_string() const noexcept {
    if (in_table()) return c_string_of(*entry_);
    return long_text_ != nullptr ? long_text_ : short_text_;
  }

 private:
  void resolve_new(visit const& call, record_key key, label const& name) noexcept {
    if (name.site_.is_registered != 0 && (entry_ = add_name(call, key, name)) != nullptr) return;
    entry_ = &temporary_;
    temporary_.domain = key.domain;
    temporary_.handle = nullptr;
    judge(temporary_, key);
    if (!temporary_.passes) return;

    std::size_t size = key.text.size();
    if (size >= sizeof short_text_) {
      long_text_ = static_cast<char*>(std::malloc(size + 1));
      if (long_text_ == nullptr) size = sizeof short_text_ - 1;
    }
    char* const copy = long_text_ != nullptr ? long_text_ : short_text_;
    if (size != 0) std::memcpy(copy, key.text.data(), size);
    copy[size] = '\0';
    tell_site(handle_of(call, key.domain), copy, name);
  }

  record* entry_ = nullptr;
  char* long_text_ = nullptr;
  record temporary_;
  char short_text_[512];
};

X3D2_NVTX_DETAIL_END_HIDDEN
