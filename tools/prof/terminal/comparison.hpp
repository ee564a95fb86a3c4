// What `diff` prints.
#pragma once

#include "model/gate.hpp"
#include "terminal/page.hpp"
#include "terminal/view_options.hpp"

namespace x3d2::prof {

/// What each side is, and warnings of what makes them hard to compare.
void add_sides(page& out, experiment const& before, experiment const& after);

void add_comparison(page& out, comparison const& compared, view_options const& view);
void add_verdict(page& out, verdict const& judged, view_options const& view);
void add_missing(page& out, std::vector<label> const& gone, view_options const& view);

}  // namespace x3d2::prof
