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

// What a container or a batch system allows: the least limit of our control group and its parents.
inline double control_group_limit() {
  std::string group = "/";
  std::ifstream groups{"/proc/self/cgroup"};
  for (std::string line; std::getline(groups, line);) {
    if (line.rfind("0::/", 0) == 0) group = line.substr(3) + "/";
  }
  double least = std::numeric_limits<double>::infinity();
  for (auto end = group.find('/'); end != std::string::npos; end = group.find('/', end + 1)) {
    std::ifstream file{"/sys/fs/cgroup" + group.substr(0, end) + "/memory.max"};
    if (double limit = 0; file >> limit) least = std::min(least, limit);
  }
  return least;
}

// Linux grants almost any allocation and kills the program once it is used, so ask first.
inline void require_host_memory(double bytes) {
  double available = std::numeric_limits<double>::infinity();
  std::ifstream meminfo{"/proc/meminfo"};
  for (std::string word; meminfo >> word;) {
    if (double kib = 0; word == "MemAvailable:" && meminfo >> kib) available = kib * 1024;
  }
  require_room("host memory", bytes, std::min(available, control_group_limit()));
}

}  // namespace examples
