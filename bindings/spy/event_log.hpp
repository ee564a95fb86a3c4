// What the NVTX callbacks write and the spies read.
#pragma once

#include <x3d2/nvtx/testing.hpp>

#include <mutex>
#include <vector>

namespace x3d2::nvtx::testing {

struct event_log {
  std::mutex mutex;
  int spies = 0;  // nothing is kept while there is none
  std::vector<event> events;
};

/// Never destroyed: a program's global destructors still call NVTX.
inline event_log& the_log() {
  static auto* const log = new event_log;
  return *log;
}

}  // namespace x3d2::nvtx::testing
