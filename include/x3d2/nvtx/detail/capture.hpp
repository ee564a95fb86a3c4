// The capture window: one start/end range, `capture` in domain `x3d2`, around the chosen entries.
#pragma once

#include <x3d2/nvtx/detail/exclusion.hpp>
#include <x3d2/nvtx/detail/nvtx_table.hpp>
#include <x3d2/nvtx/detail/settings.hpp>
#include <x3d2/nvtx/detail/state.hpp>
#include <x3d2/nvtx/detail/warn.hpp>

#include <unistd.h>

#include <cstdint>
#include <cstdio>

X3D2_NVTX_DETAIL_BEGIN_HIDDEN

inline void open_capture() noexcept {
  capture_state& capture = process().capture;
  auto* const domain_handle = nvtxDomainCreateA("x3d2");
  nvtxEventAttributes_t const event =
      event_named("capture", nvtxDomainRegisterStringA(domain_handle, "capture"));
  capture.domain_handle = domain_handle;
  capture.range_id = nvtxDomainRangeStartEx(domain_handle, &event);
  capture.is_open = true;
}

/// A tool may take long to stop. Other threads wait with their next entries meanwhile.
X3D2_NVTX_DETAIL_COLD void close_capture() noexcept {
  visit const call;
  hold const guard{call};
  capture_state& capture = process().capture;
  if (capture.is_open.exchange(false)) send_end(capture.domain_handle, capture.range_id);
  capture.done_counting = true;
}

/// Counts one entry of the chosen name, and returns whether its end closes the window. The caller
/// holds the process's lock until it has sent the entry, so that on any thread, the entries before
/// the first begin outside the window and the others inside.
X3D2_NVTX_DETAIL_COLD bool count_capture_entry() noexcept {
  capture_state& capture = process().capture;
  capture_spec const& spec = capture.spec;
  std::uint64_t const entry = ++capture.entries;
  if (entry == spec.first) {
    open_capture();
    capture.done_counting = spec.last == capture_spec::until_exit;
  }
  return entry == spec.last;
}

/// At exit, with the process's lock held. A forked child leaves this to its parent.
X3D2_NVTX_DETAIL_COLD void finish_capture() noexcept {
  process_state const& shared = process();
  capture_state const& capture = shared.capture;
  bool const annotated = shared.settings_read;
  read_settings();
  if (!capture.spec.is_set() || capture.reading_process != getpid()) return;
  close_capture();
  if (capture.entries >= capture.spec.first) return;

  char seen[32];
  std::snprintf(seen, sizeof seen, capture.entries == 1 ? "%llu time" : "%llu times",
                static_cast<unsigned long long>(capture.entries));
  char const* cause = "";
  if (!switched_on()) {
    cause = " (ranges are switched off)";
  } else if (!annotated) {
    cause = " (no annotation ran)";
  } else if (!shared.has_tool) {
    cause = " (no profiler is attached, so nothing is counted)";
  }
  warn({"the window X3D2_NVTX_CAPTURE=", trim(capture.setting), " never opened: '",
        capture.spec.target.name, "' was seen ", seen, cause});
}

X3D2_NVTX_DETAIL_END_HIDDEN
