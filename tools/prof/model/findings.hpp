// Findings: the few conclusions that a profile supports well, as numbers.
//
// A kind of finding has a header of its own, with its struct and the function that finds it. It
// joins `finding` here and findings_in(), and gets its sentence in terminal/findings.cpp.
#pragma once

#include <variant>
#include <vector>

#include "model/gpu_limits.hpp"
#include "model/missing_pop.hpp"
#include "model/overhead.hpp"
#include "model/profile.hpp"
#include "model/rank_imbalance.hpp"
#include "model/slower_over_time.hpp"
#include "model/slowest_rank.hpp"
#include "model/slowest_thread.hpp"

namespace x3d2::prof {

using finding = std::variant<missing_pop, slowest_rank, rank_imbalance, gpu_limit, slowest_thread,
                             slower_over_time, overhead>;

inline constexpr std::size_t most_findings = 5;

/// The costliest first. Takes a profile that is not flattened.
std::vector<finding> findings_in(profile const& measured);

}  // namespace x3d2::prof
