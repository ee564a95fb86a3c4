#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <fstream>
#include <limits>
#include <stdexcept>
#include <string>

// Byte counts are doubles here, so that an absurd size is refused rather than overflowing.
namespace examples {

inline void require_room(char const* where, double needed, double available) {
  if (needed <= available) return;
  throw std::runtime_error{fmt::format("too little {}: {:.4g} GB needed, {:.4g} GB available",
                                       where, needed / 1e9, available / 1e9)};
}

// Linux grants almost any allocation and kills the program once it is used, so ask first.
inline void require_host_memory(double bytes) {
  double available = std::numeric_limits<double>::infinity();
  std::ifstream meminfo{"/proc/meminfo"};
  for (std::string word; meminfo >> word;) {
    if (double kib = 0; word == "MemAvailable:" && meminfo >> kib) available = kib * 1024;
  }
  if (double container_limit = 0; std::ifstream{"/sys/fs/cgroup/memory.max"} >> container_limit) {
    available = std::min(available, container_limit);
  }
  require_room("host memory", bytes, available);
}

}  // namespace examples
