// The tables of ranges, GPU work, marks and counters. For --flat they take a flattened profile.
#pragma once

#include "model/profile.hpp"
#include "terminal/listing.hpp"
#include "terminal/page.hpp"
#include "terminal/view_options.hpp"

namespace x3d2::prof {

/// The longest ranges, and the few with the most `own_weight`, which by default is their self time.
listing list_ranges(row_tree const& tree, view_options const& view, std::size_t most,
                    listing::weigher const& own_weight = {});
void add_tables(page& out, profile const& shown, view_options const& view, std::size_t most_ranges);

}  // namespace x3d2::prof
