#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace x3d2::prof {

/// Stands before a row whose parent is not shown.
inline constexpr std::string_view elided_levels = "... > ";

/// Fits a printable name into `width` cells, and keeps its indent. A C++ name or a path of ranges
/// keeps its own last name: its parameters go first, then its scopes from the front, then its
/// template arguments from the back. Any other name loses its middle.
std::string fitted_name(std::string_view text, std::size_t width);

/// Names that would come out the same each get the word that tells them apart, in brackets.
std::vector<std::string> fitted_names(std::vector<std::string> const& texts, std::size_t width);

}  // namespace x3d2::prof
