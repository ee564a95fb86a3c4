// Reports of Nsight Systems, as a .nsys-rep or as its SQLite export.
#pragma once

#include <functional>
#include <string_view>

#include "model/profile.hpp"
#include "system/files.hpp"

namespace x3d2::prof::nsight {

enum class file_type { other, report, database };

/// By its first bytes or, since it may be cut short, by its name.
inline file_type type_of(fs::path const& path) {
  constexpr std::string_view database_start = "SQLite format 3", report_start = "NVIDIA Tegra";
  std::string const start = read_start_of(path, database_start.size());
  if (start.empty() || start[0] == '{') return file_type::other;
  if (start == database_start || path.extension() == ".sqlite") return file_type::database;
  bool const is_report = start.rfind(report_start, 0) == 0 || path.extension() == ".nsys-rep";
  return is_report ? file_type::report : file_type::other;
}

/// Told now and then what is going on, and how much of that is done. A `total` of 0 is unknown.
using progress_sink = std::function<void(char const* task, std::size_t done, std::size_t total)>;

/// Throws, naming the file and the cause.
profile read_report(fs::path const& path, progress_sink const& tell);

}  // namespace x3d2::prof::nsight
