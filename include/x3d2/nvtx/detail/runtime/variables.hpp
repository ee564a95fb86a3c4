// SPDX-License-Identifier: BSD-3-Clause
// The three environment variables at work: the switch, the filter and the capture window. Each is
// read once, and only on first use.
#pragma once

#include <x3d2/nvtx/detail/runtime/tables.hpp>
#include <x3d2/nvtx/detail/settings/capture_spec.hpp>
#include <x3d2/nvtx/detail/settings/filter.hpp>
#include <x3d2/nvtx/detail/settings/switch_value.hpp>

#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <string_view>

X3D2_NVTX_DETAIL_BEGIN_HIDDEN

X3D2_NVTX_DETAIL_RARE switch_position read_switch() noexcept {
  char const* const value = os::variable("X3D2_NVTX");
  bool const off = value != nullptr && means_off(value);
  auto unread = switch_position::unread;
  process().position.compare_exchange_strong(unread,
                                             off ? switch_position::off : switch_position::on);
  return process().position;
}

X3D2_NVTX_DETAIL_OUTLINE bool switched_on() noexcept {
  switch_position const position = process().position;
  return (position == switch_position::unread ? read_switch() : position) == switch_position::on;
}

/// A copy, since the program may change its environment later.
X3D2_NVTX_DETAIL_RARE std::string_view keep_variable(char const* name) noexcept {
  char const* const value = os::variable(name);
  std::size_t const size = value != nullptr ? std::strlen(value) : 0;
  void* const copy = size != 0 ? keep_in(shared_memory(), size) : nullptr;
  if (copy == nullptr) return {};
  return {static_cast<char const*>(std::memcpy(copy, value, size)), size};
}

inline void read_filter() noexcept {
  std::string_view const filter = keep_variable("X3D2_NVTX_FILTER");
  process().filter = shared(filter);
  if (filter_fault const bad = check_filter(filter); bad.fault != nullptr) {
    warn({"X3D2_NVTX_FILTER is ignored: its entry '", bad.entry, "' ", bad.fault});
    process().filter.size = 0;
  }
}

inline void read_capture_window() noexcept {
  std::string_view const setting = keep_variable("X3D2_NVTX_CAPTURE");
  capture_spec const spec = parse_capture(setting);
  capture_state& capture = process().capture;
  capture.setting = shared(setting);
  capture.reading_process = static_cast<long>(os::process_id());
  if (spec.fault != nullptr) {
    return warn({"X3D2_NVTX_CAPTURE is ignored: '", trim(setting), "' ", spec.fault});
  }
  capture.name = shared(spec.target.name);
  capture.domain = shared(spec.target.domain);
  capture.any_domain = spec.target.any_domain;
  capture.first = spec.first;
  capture.last = spec.last;
}

/// The caller holds the process's lock.
X3D2_NVTX_DETAIL_RARE void read_variables() noexcept {
  if (process().variables_read) return;
  read_filter();
  read_capture_window();
  process().variables_read = true;
}

X3D2_NVTX_DETAIL_COLD bool apply_filter(std::string_view name,
                                        std::string_view domain_name) noexcept {
  filter_verdict const verdict = match_filter(view_of(process().filter), name, domain_name);
  process_extension* const lists = extension();
  if (lists != nullptr && (verdict.matched & ~lists->matched_filter_entries) != 0) {
    lists->matched_filter_entries.fetch_or(verdict.matched);
  }
  return verdict.passes;
}

/// A module of release 1.0 notes no matches, but leaves its names in the table.
inline void apply_filter_to_stored_names() noexcept {
  auto const* const slots = process().names.slots.load();
  for (std::size_t at = 0; slots != nullptr && at < 2 * name_limits().count; ++at) {
    if (name_entry const* const name = slots[at])
      apply_filter(text_of(name), text_of(name->domain));
  }
}

/// At exit. Without a tool no name was looked at, so there is nothing to say.
X3D2_NVTX_DETAIL_RARE void report_unmatched_filter_entries() noexcept {
  std::string_view filter = view_of(process().filter);
  process_extension const* const lists = filter.empty() ? nullptr : extension();
  if (lists == nullptr) return;
  bool read_table = false;  // It is large, and a plugin comes here each time that it is unloaded.
  std::uint64_t bit = 1;
  for (auto entry = take_entry(filter); !entry.empty(); entry = take_entry(filter)) {
    if ((lists->matched_filter_entries & bit) == 0 && !read_table) {
      apply_filter_to_stored_names();
      read_table = true;
    }
    if ((lists->matched_filter_entries & bit) == 0) {
      bool const may_be_several =
          matches("*;*", entry, wildcards::on) || matches("* *", entry, wildcards::on);
      warn({"the entry '", entry, "' of X3D2_NVTX_FILTER matched nothing",
            may_be_several ? " (commas separate entries)" : ""});
    }
    bit = next_entry_bit(bit);
  }
}

// The capture window is one start/end range, `capture` in domain `x3d2`, around the chosen entries.

inline bool has_capture_window() noexcept {
  return process().capture.fault == nullptr && process().capture.name.size != 0;
}

inline bool is_capture_target(std::string_view name, std::string_view domain_name) noexcept {
  capture_state const& capture = process().capture;
  selector const target{view_of(capture.name), view_of(capture.domain), capture.any_domain};
  return has_capture_window() && target.selects(name, domain_name, wildcards::off);
}

inline void open_capture() noexcept {
  capture_state& capture = process().capture;
  capture.domain_handle = create_domain("x3d2");
  void* const name = register_string(capture.domain_handle, "capture");
  capture.range_id = send(event_kind::start, capture.domain_handle, event_named("capture", name));
  capture.is_open = true;
}

/// A tool may take long to stop. Other threads wait with their next entries meanwhile.
X3D2_NVTX_DETAIL_RARE void close_capture(reentry_guard const& call) noexcept {
  spin_lock_guard const guard{call};
  capture_state& capture = process().capture;
  if (capture.is_open.exchange(false)) send_end(capture.domain_handle, capture.range_id);
  capture.done_counting = true;
}

/// Counts one entry of the chosen name, and returns whether its end closes the window. The caller
/// holds the process's lock until it has sent the entry, so that on any thread, the entries before
/// the first begin outside the window and the others inside.
X3D2_NVTX_DETAIL_RARE bool count_capture_entry() noexcept {
  capture_state& capture = process().capture;
  std::uint64_t const entry = capture.entries.fetch_add(1) + 1;
  if (entry == capture.first) {
    open_capture();
    capture.done_counting = capture.last == capture_spec::until_exit;
  }
  return entry == capture.last;
}

/// At exit, with the process's lock held.
X3D2_NVTX_DETAIL_RARE void finish_capture(reentry_guard const& call, bool annotated) noexcept {
  capture_state const& capture = process().capture;
  if (!has_capture_window()) return;
  close_capture(call);
  if (capture.entries >= capture.first) return;

  char seen[32];
  std::snprintf(seen, sizeof seen, capture.entries == 1 ? "%llu time" : "%llu times",
                static_cast<unsigned long long>(capture.entries));
  char const* cause = "";
  if (!switched_on()) {
    cause = " (ranges are switched off)";
  } else if (!annotated) {
    cause = " (no annotation ran)";
  } else if (!process().has_tool) {
    cause = " (no profiler is attached, so nothing is counted)";
  } else if (capture.entries == 0) {
    cause = " (this leaves out plain NVTX ranges, which x3d2-prof counts by itself)";
  }
  warn({"the window X3D2_NVTX_CAPTURE=", trim(view_of(capture.setting)), " never opened: '",
        view_of(capture.name), "' was seen ", seen, cause});
}

X3D2_NVTX_DETAIL_END_HIDDEN
