// The summary's sentences without its tables, for the HTML report.
#pragma once

#include "formats/html/report.hpp"
#include "model/gate.hpp"

namespace x3d2::prof {

inline constexpr char const* html_title = "Report (open in a browser): ";

/// `sources` is as for add_summary().
report_prose prose_of(profile const& measured, std::vector<std::string> const& sources = {});

report_prose prose_of(experiment const& before, experiment const& after,
                      std::optional<verdict> const& judged,
                      std::optional<std::vector<label>> const& gone);

}  // namespace x3d2::prof
