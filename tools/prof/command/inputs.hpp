// From the names on a command line to profiles.
#pragma once

#include "model/profile.hpp"
#include "system/files.hpp"

namespace x3d2::prof {

/// Each run once, however it was named. Live files beside a profile are newer and stand for it. A
/// folder stands for the live folders in it, as --live-dir leaves them. The name given to
/// --output, or one rank's live folder, stands for every rank.
std::vector<fs::path> resolve_inputs(std::vector<std::string> const& names);

/// Takes a path from resolve_inputs. Only one that is read alone shows its progress.
profile load(fs::path const& path, bool is_alone = false);

}  // namespace x3d2::prof
