// The tables that are made of call stacks: callers, threads and ranks, and what a diff changed.
#pragma once

#include "model/profile.hpp"
#include "terminal/page.hpp"
#include "terminal/view_options.hpp"

namespace x3d2::prof {

/// The callers of the hottest functions, and of the calls that wait the longest.
void add_callers(page& out, ns_by_stack const& stacks, view_options const& view);

/// Whether the samples know the ranks or the threads that the view asks for.
bool can_split(cpu_samples const& samples, split_by by);
void add_split_samples(page& out, cpu_samples const& samples, view_options const& view);

void add_changed_functions(page& out, std::vector<profile> const& before,
                           std::vector<profile> const& after);

}  // namespace x3d2::prof
