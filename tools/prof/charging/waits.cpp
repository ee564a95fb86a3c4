#include "charging/waits.hpp"

#include <algorithm>

#include "common/clock.hpp"

namespace x3d2::prof::charging {

wait_judge::backlog wait_judge::begin(known_call const& call) {
  while (!unfinished_.empty() && unfinished_.top().first <= call.begin_ns) unfinished_.pop();
  backlog const ahead{unfinished_.empty() ? never : unfinished_.top().second, last_end_ns_};
  if (call.last_end_ns != 0) unfinished_.emplace(call.last_end_ns, call.first_end_ns);
  last_end_ns_ = std::max(last_end_ns_, call.last_end_ns);
  return ahead;
}

std::uint64_t wait_judge::wait_ns(known_call const& call, backlog ahead) {
  constexpr std::uint64_t fewest_polls = 3, jitter_ns = 3000;
  constexpr std::size_t most_costs = 10'000;
  std::uint64_t const ns = elapsed(call.begin_ns, call.end_ns);
  // The GPU's clock is not quite the host's, and an upload returns just before its last piece ends.
  std::uint64_t const about_its_end = call.end_ns + ns / 8;
  std::uint64_t const freed_ns = ahead.first_end_ns <= about_its_end
                                     ? std::min(ahead.last_end_ns, call.end_ns)
                                     : call.begin_ns;
  std::uint64_t const for_earlier_ns = elapsed(call.begin_ns, freed_ns);
  if (call.does == purpose::polls) return call.polls >= fewest_polls ? for_earlier_ns : 0;

  // A graph's first nodes run while the host is still at work on its last.
  std::uint64_t const for_own_ns = call.graph != 0 || call.last_end_ns > about_its_end
                                       ? 0
                                       : elapsed(std::max(freed_ns, call.work_begin_ns),
                                                 std::min(call.last_end_ns, call.end_ns));
  if (costs_.size() == most_costs) costs_.clear();  // A program may make graphs without end.
  std::uint64_t& cost_ns = costs_[{call.function, call.graph}];
  // Before the GPU's first work, any call may be the one that starts CUDA.
  bool const has_started = ahead.last_end_ns != 0;
  if (has_started && (for_earlier_ns == 0 || ns < cost_ns)) {
    // It rises only slowly, since on a full queue a held call can pass for a free one.
    cost_ns = std::min(ns - for_own_ns, cost_ns == 0 ? never : cost_ns + cost_ns / 16 + 1);
  }
  std::uint64_t const beyond_ns = elapsed(cost_ns, ns);
  return beyond_ns > cost_ns / 2 + jitter_ns ? std::min(for_earlier_ns + for_own_ns, beyond_ns) : 0;
}

}  // namespace x3d2::prof::charging
