#include "terminal/memory_text.hpp"

#include <algorithm>
#include <map>

#include "formats/numbers.hpp"

namespace x3d2::prof {

void add_memory_peaks(page& out, std::vector<memory_peak> peaks, bool shows_all) {
  constexpr std::size_t most_named = 4;
  std::map<std::optional<int>, std::size_t> processes;
  for (memory_peak const& each : peaks) ++processes[each.rank];
  auto const owner_text = [&](memory_peak const& of) -> std::string {
    std::string const rank = of.rank ? formatted("rank {}", *of.rank) : "";
    if (of.rank && processes[of.rank] == 1) return " in " + rank;
    if (peaks.size() == 1) return "";
    return formatted(" in process {}{}", of.process, of.rank ? " of " + rank : "");
  };
  auto const add_line = [&](char const* title, std::uint64_t memory_peak::*bytes) {
    std::stable_sort(peaks.begin(), peaks.end(), [&](auto const& left, auto const& right) {
      return left.*bytes > right.*bytes;
    });
    std::vector<std::string> parts;
    for (memory_peak const& each : peaks) {
      if (each.*bytes != 0) parts.push_back(bytes_text(each.*bytes) + owner_text(each));
    }
    if (!shows_all && parts.size() > most_named) {
      parts[most_named - 1] = formatted("and {} more", count_text(parts.size() - most_named + 1));
      parts.resize(most_named);
    }
    if (!parts.empty()) out.line(formatted("Peak {} memory: {}.", title, joined(parts, ", ")));
  };
  add_line("host", &memory_peak::host_bytes);
  add_line("GPU", &memory_peak::gpu_bytes);
}

}  // namespace x3d2::prof
