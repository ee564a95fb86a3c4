#pragma once

#include "recorder/gpu/cupti_library.hpp"

namespace x3d2::prof::recorder::gpu {

/// Feeds CUPTI's activity records to the join until the process ends. It never waits for the GPU.
void collect_records(cupti_library const& cupti);

/// For a thread that has just synchronised. The program may now end through _exit, as Python's
/// workers do, so this takes the records at once if that costs under a hundredth of the wait.
void collect_after_wait(std::uint64_t wait_ns) noexcept;

}  // namespace x3d2::prof::recorder::gpu
