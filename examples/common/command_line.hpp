#pragma once

#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <cmath>
#include <cstdlib>
#include <optional>
#include <string>

#include "common/arithmetic.hpp"
#include "common/messages.hpp"

namespace examples {

inline std::optional<double> to_number(std::string const& text) {
  char* end = nullptr;
  double const value = std::strtod(text.c_str(), &end);
  if (end == text.c_str() || *end != '\0' || !std::isfinite(value)) return std::nullopt;
  return value;
}

// Takes 1e6 for a million, and 0100 for a hundred where CLI11 alone would read octal.
inline CLI::Validator whole_number(index_t least, index_t most) {
  auto const check = [=](std::string& text) {
    auto const value = to_number(text);
    if (!value || *value != std::floor(*value) || *value < static_cast<double>(least) ||
        *value > static_cast<double>(most)) {
      return fmt::format("'{}' is not a whole number from {} to {}", text, least, most);
    }
    text = std::to_string(static_cast<index_t>(*value));
    return std::string{};
  };
  return {check, ""};
}

inline CLI::Validator one_of(std::vector<std::string> const& words) {
  return CLI::IsMember{words, CLI::ignore_case};
}

// Returns false if the user only asked for help.
inline bool parse(CLI::App& app, int argc, char** argv, bool print_help = true) {
  try {
    app.parse(argc, argv);
    return true;
  } catch (CLI::Success const& request) {
    if (print_help) app.exit(request);
    return false;
  } catch (CLI::ParseError const& error) {
    throw usage_error{fmt::format("{} (see --help)", error.what())};
  }
}

}  // namespace examples
