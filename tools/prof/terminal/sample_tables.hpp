#pragma once

#include "model/profile.hpp"
#include "terminal/page.hpp"
#include "terminal/view_options.hpp"

namespace x3d2::prof {

/// The hottest line, the hottest functions, and the functions and lines under each range.
void add_samples(page& out, profile const& shown, view_options const& view);

}  // namespace x3d2::prof
