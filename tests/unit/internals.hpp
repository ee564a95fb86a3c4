// What tests may know of the runtime's insides. These come from a header-only file, so that the
// tests themselves also build in the compiled form, whose header shows none of them.
#pragma once

#include <x3d2/nvtx/label.hpp>

#include <cstddef>
#include <functional>

namespace internals {

bool headers_have_counters();
bool headers_have_fields();

/// Whether this name's events, in the default domain, take the short path.
bool is_direct_site(x3d2::nvtx::label name);

bool is_thread_place_used(std::size_t index);

void while_holding_the_lock(std::function<void()> const& body);

}  // namespace internals
