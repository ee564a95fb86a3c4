// What was run, and what limited its profile.
#pragma once

#include <string>

#include "model/profile.hpp"
#include "terminal/page.hpp"

namespace x3d2::prof {

std::string command_text(run_description const& run, std::size_t width = 200);

/// `x3d2-prof: ./app (FACTS)`, on one line.
void add_heading(page& out, run_description const& run, std::string const& facts);

/// `commit=5e1f, grid=1024`
std::string user_notes_text(run_description const& run);

/// Names the filter and the window, or explains why no range arrived.
void add_settings(page& out, profile const& shown);

}  // namespace x3d2::prof
