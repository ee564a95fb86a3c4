// How long a call waited for the GPU, from the times alone.
//
// A call waited only if work ended while it lasted, and only for as long as the GPU had that work.
// What the same function has lately taken at its quickest is not waiting.
#pragma once

#include <functional>
#include <map>
#include <queue>

#include "charging/events.hpp"

namespace x3d2::prof::charging {

class wait_judge {
 public:
  /// When the work that was unfinished at a call's beginning would end.
  struct backlog {
    std::uint64_t first_end_ns = never, last_end_ns = 0;
  };

  /// Takes every call in the order of their beginnings, once its work is known.
  backlog begin(known_call const& call);

  /// Takes a call that has returned, with what begin() gave for it.
  std::uint64_t wait_ns(known_call const& call, backlog ahead);

 private:
  using ends = std::pair<std::uint64_t, std::uint64_t>;  ///< The last and the first of a launch.
  std::priority_queue<ends, std::vector<ends>, std::greater<>> unfinished_;
  std::uint64_t last_end_ns_ = 0;
  /// By function and graph: what a call takes when nothing holds it up.
  std::map<std::pair<std::uint32_t, std::uint32_t>, std::uint64_t> costs_;
};

}  // namespace x3d2::prof::charging
