#include "model/memory_peaks.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

namespace x3d2::prof {

void keep_largest(std::vector<memory_peak>& peaks) {
  std::stable_sort(peaks.begin(), peaks.end(), [](auto const& left, auto const& right) {
    return std::tie(left.gpu_bytes, left.host_bytes) > std::tie(right.gpu_bytes, right.host_bytes);
  });
  std::map<std::optional<int>, std::set<std::int64_t>> listed;
  std::vector<memory_peak> kept;
  for (memory_peak const& each : peaks) {
    auto& ids = listed[each.rank];  // A process has a peak for each program that it executes.
    if (ids.size() < processes_kept_per_rank && ids.insert(each.process).second)
      kept.push_back(each);
  }
  peaks = std::move(kept);
}

}  // namespace x3d2::prof
