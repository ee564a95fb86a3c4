#pragma once

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <cstdint>
#include <cstdlib>
#include <cstring>

namespace x3d2::prof {

/// The most resident memory that a process has had, from its /proc/PID/status, or zero. getrusage
/// would count that of the program before an exec too. It allocates nothing.
inline std::uint64_t peak_resident_bytes(char const* status_path) noexcept {
  std::array<char, 4096> text{};
  int const file = open(status_path, O_RDONLY | O_CLOEXEC);
  if (file < 0) return 0;
  bool const was_read = read(file, text.data(), text.size() - 1) > 0;
  close(file);
  char const* const line = was_read ? std::strstr(text.data(), "\nVmHWM:") : nullptr;
  return line ? std::strtoull(std::strchr(line, ':') + 1, nullptr, 10) << 10 : 0;
}

}  // namespace x3d2::prof
