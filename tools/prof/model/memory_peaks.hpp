#pragma once

#include <cstdint>
#include <optional>
#include <vector>

namespace x3d2::prof {

/// The most memory that one process held. A figure is zero if it is unknown.
struct memory_peak {
  std::int64_t process = 0;
  std::optional<int> rank{};
  std::uint64_t host_bytes = 0, gpu_bytes = 0;
};

inline constexpr std::size_t processes_kept_per_rank = 32;

/// Leaves each rank its largest processes, by GPU memory and then by host memory.
void keep_largest(std::vector<memory_peak>& peaks);

}  // namespace x3d2::prof
