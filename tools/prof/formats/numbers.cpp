#include "formats/numbers.hpp"

#include <cmath>
#include <cstdlib>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "model/rate.hpp"

namespace x3d2::prof {
namespace {

std::string three_digits(double value) {
  double const size = std::abs(value);
  return formatted("{:.{}f}", value, size < 9.995 ? 2 : size < 99.95 ? 1 : 0);
}

std::string with_prefix(double amount, char const* base) {
  double value = amount;
  for (char const* prefix : {"", "k", "M", "G", "T", "P", "E"}) {
    if (std::abs(value) < 999.5) return three_digits(value) + ' ' + prefix + base;
    value /= 1000;
  }
  return formatted("{:.2e} {}", amount, base);
}

}  // namespace

std::string format_erased(fmt::string_view pattern, fmt::format_args arguments) {
  return fmt::vformat(pattern, arguments);
}

std::string duration_text(double ns) {
  if (std::abs(ns) < 999.5) return formatted("{:.0f} ns", ns);
  char const* unit = nullptr;
  for (char const* larger : {"us", "ms", "s"}) {
    unit = larger;
    ns /= 1000;
    if (std::abs(ns) < 999.5) break;
  }
  return three_digits(ns) + ' ' + unit;
}

std::string rate_text(rate const& shown) {
  return with_prefix(shown.per_second, shown.of == unit::bytes ? "B/s" : "FLOP/s");
}

std::string bytes_text(std::uint64_t bytes) {
  return bytes < 1000 ? formatted("{} B", bytes) : with_prefix(static_cast<double>(bytes), "B");
}

std::string count_text(std::uint64_t count) {
  std::string digits = std::to_string(count);
  for (std::size_t end = digits.size(); end > 3; end -= 3) digits.insert(end - 3, 1, ',');
  return digits;
}

std::string counted(std::uint64_t count, std::string_view noun) {
  return formatted("{} {}{}", count_text(count), noun, count == 1 ? "" : "s");
}

std::string value_text(double value) {
  if (std::isnan(value)) return "nan";
  if (std::abs(value) >= 0x1p53 || value != std::trunc(value)) return formatted("{:.6g}", value);
  return (value < 0 ? "-" : "") + count_text(static_cast<std::uint64_t>(std::abs(value)));
}

std::string percent_text(double fraction) { return formatted("{:.1f}%", 100 * fraction); }

std::string joined(std::vector<std::string> const& parts, std::string_view separator) {
  return fmt::to_string(fmt::join(parts, separator));
}

std::string runs_text(std::vector<std::pair<int, int>> const& runs) {
  constexpr std::size_t most_runs = 12;
  std::vector<std::string> parts;
  std::uint64_t unlisted = 0;
  for (auto const& [first, last] : runs) {
    if (parts.size() == most_runs) {
      unlisted += static_cast<std::uint64_t>(last - first) + 1;
    } else {
      parts.push_back(first == last ? std::to_string(first) : formatted("{}-{}", first, last));
    }
  }
  return joined(parts, ", ") + (unlisted == 0 ? "" : formatted(" and {} more", unlisted));
}

}  // namespace x3d2::prof
