// Reads the three variables, each once and only on first use.
#pragma once

#include <x3d2/nvtx/detail/capture_spec.hpp>
#include <x3d2/nvtx/detail/filter.hpp>
#include <x3d2/nvtx/detail/state.hpp>
#include <x3d2/nvtx/detail/warn.hpp>

#include <strings.h>
#include <unistd.h>

#include <cstdlib>
#include <cstring>
#include <initializer_list>
#include <string_view>

X3D2_NVTX_DETAIL_BEGIN_HIDDEN

inline bool means_off(std::string_view value) noexcept {
  value = trim(value);
  for (std::string_view const word : {"0", "false", "no", "off"}) {
    if (value.size() == word.size() && strncasecmp(value.data(), word.data(), word.size()) == 0) {
      return true;
    }
  }
  return false;
}

X3D2_NVTX_DETAIL_COLD switch_position read_switch() noexcept {
  char const* const value = std::getenv("X3D2_NVTX");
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
inline std::string_view keep_variable(char const* name) noexcept {
  char const* const value = std::getenv(name);
  char const* const copy = value != nullptr ? strdup(value) : nullptr;
  return copy != nullptr ? copy : "";
}

/// The caller holds the process's lock.
X3D2_NVTX_DETAIL_COLD void read_settings() noexcept {
  process_state& shared = process();
  if (shared.settings_read) return;

  shared.filter = keep_variable("X3D2_NVTX_FILTER");
  if (filter_fault const bad = check_filter(shared.filter); bad.fault != nullptr) {
    warn({"X3D2_NVTX_FILTER is ignored: its entry '", bad.entry, "' ", bad.fault});
    shared.filter = {shared.filter.data(), 0};
  }

  capture_state& capture = shared.capture;
  capture.setting = keep_variable("X3D2_NVTX_CAPTURE");
  capture.spec = parse_capture(capture.setting);
  capture.reading_process = getpid();
  if (capture.spec.fault != nullptr) {
    warn({"X3D2_NVTX_CAPTURE is ignored: '", trim(capture.setting), "' ", capture.spec.fault});
  }
  shared.settings_read = true;
}

X3D2_NVTX_DETAIL_END_HIDDEN
