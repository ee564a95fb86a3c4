#pragma once

#include "model/profile.hpp"
#include "nsight/events.hpp"

namespace x3d2::prof::nsight {

/// Plays one process's events to the tree and to the rules of charging/. It calls `count_one` for
/// each span. The description of the run is left to the caller.
profile profile_of(process_events process, name_table const& names,
                   std::function<void()> const& count_one);

}  // namespace x3d2::prof::nsight
