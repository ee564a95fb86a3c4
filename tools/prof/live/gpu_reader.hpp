// What a process's live file says of the GPU as a whole.
#pragma once

#include "live/live_file.hpp"
#include "model/profile.hpp"

namespace x3d2::prof {

void read_gpu(live_file const& file, std::uint64_t end_ns, profile& into);

}  // namespace x3d2::prof
