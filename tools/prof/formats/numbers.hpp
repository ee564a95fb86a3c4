// Numbers as a person reads them.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <fmt/core.h>

namespace x3d2::prof {

struct rate;

std::string format_erased(fmt::string_view pattern, fmt::format_args arguments);

/// fmt::format, with fmt's own code compiled in one file rather than in each.
template <class... Arguments>
std::string formatted(fmt::format_string<Arguments...> pattern, Arguments&&... arguments) {
  return format_erased(pattern, fmt::make_format_args(arguments...));
}

/// Three digits and a unit: `812 ns`, `1.50 ms`, `840 s`.
std::string duration_text(double ns);
inline std::string duration_text(std::uint64_t ns) {
  return duration_text(static_cast<double>(ns));
}

/// `4.93 GB/s`, `51.2 TFLOP/s`, in powers of 1,000.
std::string rate_text(rate const& shown);

/// `524 MB`, likewise.
std::string bytes_text(std::uint64_t bytes);

/// `1,000`
std::string count_text(std::uint64_t count);

/// `1 rank`, `2 ranks`
std::string counted(std::uint64_t count, std::string_view noun);

std::string value_text(double value);
std::string percent_text(double fraction);
std::string joined(std::vector<std::string> const& parts, std::string_view separator);

/// `0-36, 38-511`, from sorted numbers. A long list is cut short and says so.
std::string runs_text(std::vector<std::pair<int, int>> const& runs);

}  // namespace x3d2::prof
