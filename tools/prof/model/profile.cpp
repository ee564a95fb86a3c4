#include "model/profile.hpp"

#include <algorithm>

namespace x3d2::prof {

std::uint64_t profile::profiled_ns() const {
  if (ranks.empty()) return run.profiled_ns();
  std::uint64_t all_ns = 0;
  for (auto const& each : ranks) all_ns += each.run.profiled_ns();
  return all_ns;
}

void profile::note_count(diagnostic::cause why, std::uint64_t count) {
  if (count != 0) note({why, count});
}

void profile::add_process(std::int64_t id, std::uint64_t peak_host_bytes,
                          process_gpu const& on_gpu) {
  gpu.add(on_gpu.use);
  if (peak_host_bytes + on_gpu.peak_bytes != 0) {
    memory.push_back({id, {}, peak_host_bytes, on_gpu.peak_bytes});
  }
  note_count(diagnostic::gpu_unfinished, on_gpu.lost.unfinished);
  note_count(diagnostic::gpu_unmatched, on_gpu.lost.unmatched);
  note_count(diagnostic::gpu_unreported, on_gpu.lost.unreported);
  note_count(diagnostic::gpu_dropped, on_gpu.lost.dropped);
  note_count(diagnostic::gpu_unjudged, on_gpu.lost.unjudged);
}

void add_once(std::vector<diagnostic>& notes, diagnostic note) {
  if (std::find(notes.begin(), notes.end(), note) == notes.end()) notes.push_back(std::move(note));
}

}  // namespace x3d2::prof
