#pragma once

#include <functional>
#include <vector>

#include "system/files.hpp"

namespace x3d2::prof {

/// Whether the file begins as the timelines of x3d2-prof do, even if it was indented anew.
bool is_timeline(fs::path const& path);
bool is_merged_timeline(fs::path const& path);

/// Joins timelines on the time of day, from the start of the earliest. They may be cut short.
void merge_timelines(std::vector<fs::path> const& inputs, fs::path const& output,
                     std::function<void()> const& after_each);

}  // namespace x3d2::prof
