#include "charging/idleness.hpp"

#include <algorithm>
#include <utility>

#include "common/clock.hpp"

namespace x3d2::prof::charging {

void open_ranges::start(account& range) {
  auto const is_it = [&](auto const& each) { return each.first == &range; };
  auto const found = std::find_if(started_.rbegin(), started_.rend(), is_it);
  if (found != started_.rend()) {
    ++found->second;
    return;
  }
  started_.emplace_back(&range, 1);
  shared_.reset();
}

void open_ranges::end(account& range) {
  auto const is_it = [&](auto const& each) { return each.first == &range; };
  auto const found = std::find_if(started_.begin(), started_.end(), is_it);
  if (found == started_.end() || --found->second != 0) return;
  started_.erase(found);
  shared_.reset();
}

place open_ranges::here(open_ranges const* main) const {
  if (!shared_ && !started_.empty()) {
    std::vector<account*> ranges(started_.size());
    std::transform(started_.begin(), started_.end(), ranges.begin(),
                   [](auto const& each) { return each.first; });
    shared_ = std::make_shared<std::vector<account*> const>(std::move(ranges));
  }
  bool const borrows = !innermost && main && main->innermost;
  return {borrows ? main->innermost : innermost, borrows, shared_};
}

idleness::thread_state& idleness::state_of(std::size_t thread) {
  if (thread >= threads_.size()) threads_.resize(thread + 1);
  return threads_[thread];
}

void idleness::set_main_thread(std::size_t thread) { main_ = &state_of(thread); }

idleness::activity& idleness::change(std::size_t thread, std::uint64_t ns) {
  thread_state& changing = state_of(thread);
  account_for(changing, ns);
  if (&changing == main_ && ns > busy_until_ns_) {
    for (thread_state* each : launchers_) account_for(*each, ns);
  }
  return changing.now;
}

// Only threads that launch follow the main thread, since a program may have hundreds of others.
idleness::thread_state& idleness::launcher(std::size_t thread, std::uint64_t ns) {
  thread_state& found = state_of(thread);
  if (found.launches) return found;
  constexpr std::size_t most_launchers = 256;
  if (launchers_.size() == most_launchers) {
    for (thread_state* each : std::exchange(launchers_, {})) each->launches = false;
  }
  account_for(found, ns);
  bool const had_range = found.gap == gap_ && found.shares.size() > found.shares.count(&no_range_);
  if (main_ && &found != main_ && !had_range) {
    account_for(*main_, ns);
    found.gap = main_->gap;
    found.shares = main_->shares;
  }
  found.launches = true;
  return *launchers_.emplace_back(&found);
}

void idleness::add_launch(known_call const& call) {
  // What work may take to reach the GPU. After that, the GPU has it and the host is not to blame.
  constexpr std::uint64_t latency_ns = 20'000;
  launcher(call.thread, call.begin_ns);
  std::uint64_t const queued_ns = std::min(call.end_ns, call.last_end_ns);
  unfinished_.push_back({queued_ns + latency_ns, call.last_end_ns});
}

void idleness::account_for(thread_state& thread, std::uint64_t until_ns) {
  std::uint64_t const from_ns = std::max(thread.since_ns, busy_until_ns_);
  thread.since_ns = std::max(thread.since_ns, until_ns);
  if (!has_begun_ || until_ns <= from_ns) return;
  if (std::exchange(thread.gap, gap_) != gap_) thread.shares.clear();

  place where = thread.now.ranges.here();
  std::optional<purpose> call = thread.now.call;
  if (!where.answerable() && thread.launches && main_) {
    where = main_->now.ranges.here();
    if (!call) call = main_->now.call;
  }
  std::uint64_t const ns = until_ns - from_ns;
  where.visit_innermost([&](account& range, bool) { thread.shares[&range].idle_ns += ns; });
  account* const range = where.answerable();
  share& own = thread.shares[range ? range : &no_range_];
  if (!range) own.idle_ns += ns;

  while (!unfinished_.empty() && unfinished_.front().end_ns <= busy_until_ns_) {
    unfinished_.pop_front();
  }
  std::uint64_t const fed_ns = unfinished_.empty() ? never : unfinished_.front().due_ns;
  std::uint64_t const starved_ns = elapsed(from_ns, std::min(until_ns, fed_ns));
  own.other_ns += ns - starved_ns;
  bool const allocates = call == purpose::allocates || call == purpose::frees;
  (!call                       ? own.host_ns
   : call == purpose::launches ? own.launching_ns
   : allocates                 ? own.allocating_ns
                               : own.other_ns) += starved_ns;
}

void idleness::add_work(work const& ran, known_call const* launch, bool is_profiled) {
  thread_state* const answering = launch ? &launcher(launch->thread, ran.begin_ns) : main_;
  if (has_begun_ && is_profiled && answering && ran.begin_ns > busy_until_ns_) {
    if (doubted_gap_ != gap_) charge_gap(*answering, ran.begin_ns, launch && excused_gap_ != gap_);
  }
  if (ran.end_ns > busy_until_ns_) ++gap_;
  busy_until_ns_ = std::max(busy_until_ns_, ran.end_ns);
  while (!unfinished_.empty() && unfinished_.front().end_ns <= ran.begin_ns)
    unfinished_.pop_front();
  has_begun_ |= is_profiled;
  if (is_profiled && (ran.of == kind::kernel || ran.of == kind::graph)) {
    ++progress_.kernels;
    progress_.kernel_ns += ran.end_ns - ran.begin_ns;
  }
}

void idleness::charge_gap(thread_state& thread, std::uint64_t end_ns, bool has_cause) {
  account_for(thread, end_ns);
  if (thread.gap != gap_) return;
  bool const is_long = end_ns - busy_until_ns_ >= long_gap_ns;
  for (auto const& [range, part] : std::exchange(thread.shares, {})) {
    for (account* each = range; each; each = each->parent) each->figures->idle_ns += part.idle_ns;
    if (!has_cause) continue;
    add_cost(range, is_long ? &gpu_time::host_work_ns : &gpu_time::between_launches_ns,
             part.host_ns);
    add_cost(range, is_long ? &gpu_time::other_idle_ns : &gpu_time::launching_ns,
             part.launching_ns);
    add_cost(range, &gpu_time::allocating_ns, part.allocating_ns);
    add_cost(range, &gpu_time::other_idle_ns, part.other_ns);
  }
}

void idleness::add_cost(account* range, std::uint64_t gpu_time::*cost, std::uint64_t ns) {
  if (ns == 0) return;
  account& charged = range ? *range : no_range_;
  auto& costs = charged.costs;
  if (costs.empty()) with_costs_.push_back(&charged);
  auto found = std::find_if(costs.begin(), costs.end(),
                            [&](auto const& each) { return each.first == cost; });
  if (found == costs.end()) found = costs.insert(found, {cost, {}});
  found->second.add(charged, ns, progress_);
}

void idleness::publish_costs() const {
  for (account const* range : with_costs_) {
    for (auto const& [cost, so_far] : range->costs) {
      range->figures->*cost = so_far.recurring_ns(*range, progress_);
    }
  }
}

}  // namespace x3d2::prof::charging
