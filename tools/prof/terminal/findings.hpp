#pragma once

#include <string>
#include <vector>

#include "model/findings.hpp"
#include "terminal/page.hpp"

namespace x3d2::prof {

/// One plain sentence or two, which begin with the kind of finding and give its figures.
std::string finding_text(finding const& found);

void add_findings(page& out, std::vector<finding> const& findings);

/// Says so if the run's threads queued for a core long enough to make its times doubtful.
void add_busy_warning(page& out, run_description const& run);

}  // namespace x3d2::prof
