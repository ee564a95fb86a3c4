// The HTML report: the page in page/, with the data of a profile or of a comparison inside it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/comparison.hpp"

namespace x3d2::prof {

/// The page's sentences, which are the summary's. Lines that are indented belong to the one above.
struct report_prose {
  struct finding {
    std::string text;
    std::optional<label> range{};  ///< What the finding is about.
  };

  std::string title, heading, notes;
  std::vector<finding> findings;
  bool gate_failed = false;
};

/// Takes a profile that is not flattened.
std::string to_html(profile const& measured, report_prose const& prose);
std::string to_html(experiment const& before, experiment const& after, report_prose const& prose);

}  // namespace x3d2::prof
