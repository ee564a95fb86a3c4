#include "charging/ledger.hpp"

#include <algorithm>

#include "common/clock.hpp"

namespace x3d2::prof::charging {
namespace {

// With longer pauses, the host is doing something else between its polls.
constexpr std::uint64_t longest_poll_pause_ns = 15'000'000;

// Pinning would not make a smaller copy much quicker.
constexpr std::uint64_t least_pageable_bytes = 64U << 10;

std::uint64_t gpu_time::*figure_of(kind of) noexcept {
  return of == kind::kernel   ? &gpu_time::kernel_ns
         : of == kind::copy   ? &gpu_time::copy_ns
         : of == kind::memset ? &gpu_time::memset_ns
                              : &gpu_time::graph_ns;
}

}  // namespace

ledger::thread_state& ledger::state_of(thread which) {
  if (which >= threads_.size()) threads_.resize(which + 1);
  return threads_[which];
}

void ledger::set_main_thread(thread main) {
  state_of(main);
  main_ = main;
  replay_.idle.set_main_thread(main);
}

void ledger::add(step const& next) {
  thread_state& state = state_of(next.thread);
  if (next.what == step::type::started) {
    state.ranges.start(*next.range);
  } else if (next.what == step::type::ended) {
    state.ranges.end(*next.range);
  } else if (next.what == step::type::retired) {
    state.ranges = {};
  } else {
    state.ranges.innermost = next.range;
  }
  if (state.call && state.call->end_ns != never) state.call.reset();
  steps_.push_back(next);
}

void ledger::begin_call(thread caller, std::uint64_t ns, cuda_call const& called) {
  constexpr std::size_t remembered_graph_launches = 10'000;
  thread_state& state = state_of(caller);
  known_call* const last = state.call.get();
  if (called.does == purpose::polls && last && last->does == purpose::polls &&
      last->result == outcome::not_ready && elapsed(last->end_ns, ns) <= longest_poll_pause_ns) {
    ++last->polls;
    last->end_ns = never;
    return;
  }
  state.call = std::make_shared<known_call>();
  known_call& call = *state.call;
  static_cast<cuda_call&>(call) = called;
  call.thread = caller;
  call.where = state.ranges.here(main_ ? &threads_[*main_].ranges : nullptr);
  call.begin_ns = ns;
  call.polls = called.does == purpose::polls;
  steps_.push_back({ns, nullptr, caller, step::type::called});
  calls_.push_back(state.call);
  if (called.does >= purpose::launches) by_id_[called.id] = state.call;
  if (called.graph == 0) return;
  if (graph_launches_.size() == remembered_graph_launches) graph_launches_.pop_front();
  graph_launches_.push_back(state.call);
}

void ledger::end_call(thread caller, std::uint64_t ns, outcome result) {
  known_call* const call = state_of(caller).call.get();
  if (!call || call->end_ns != never) return;
  call->end_ns = std::max(ns, call->begin_ns);
  call->result = result;
  if (call->does != purpose::polls) steps_.push_back({ns, nullptr, caller, step::type::returned});
}

// Work in a conditional node goes to the last launch of its graph before it began.
call_pointer ledger::origin_of(work const& ran) const {
  if (ran.id != 0) {
    auto const found = by_id_.find(ran.id);
    return found == by_id_.end() ? nullptr : found->second;
  }
  auto const found =
      std::find_if(graph_launches_.rbegin(), graph_launches_.rend(), [&](auto const& each) {
        return ran.graph != 0 && (each->graph == ran.graph || each->graph == unknown_graph) &&
               each->begin_ns <= ran.begin_ns;
      });
  return found == graph_launches_.rend() ? nullptr : *found;
}

void ledger::mark_recorded(known_call& call) {
  call.has_record = true;
  std::uint64_t& latest_ns = threads_[call.thread].latest_recorded_ns;
  if (call.does <= purpose::copies) latest_ns = std::max(latest_ns, call.begin_ns);
}

std::optional<place> ledger::add(work const& ran) {
  call_pointer const origin = origin_of(ran);
  bool const is_new_launch = origin && !origin->has_record && origin->does == purpose::launches;
  if (origin) mark_recorded(*origin);
  std::uint64_t from_ns = origin ? origin->begin_ns : ran.begin_ns;
  std::uint64_t to_ns = origin ? from_ns : ran.end_ns;
  bool const is_profiled = profiled.clip(from_ns, to_ns);
  if (ran.begin_ns == 0 || ran.end_ns < ran.begin_ns) {
    if (origin) origin->is_unfinished = true;
    totals_.lost.unfinished += is_profiled || !origin;
    return {};
  }
  if (origin) {
    bool const is_first = origin->last_end_ns == 0;
    origin->work_begin_ns = is_first ? ran.begin_ns : std::min(origin->work_begin_ns, ran.begin_ns);
    // The nodes of an untraced graph end all the time.
    std::uint64_t const first_end_ns = ran.of == kind::graph ? ran.begin_ns : ran.end_ns;
    origin->first_end_ns = is_first ? first_end_ns : std::min(origin->first_end_ns, first_end_ns);
    origin->last_end_ns = std::max(origin->last_end_ns, ran.end_ns);
    origin->copies_pageable |= ran.pageable_bytes >= least_pageable_bytes;
  }
  replay_.add(ran, origin, is_profiled);
  if (!is_profiled) return {};
  if (!origin) ++totals_.lost.unmatched;
  place const where = origin ? origin->where : place{};
  charge(ran, where, is_new_launch);
  return where;
}

void ledger::charge(work const& ran, place const& where, bool is_new_launch) {
  gpu_use& use = totals_.use;
  std::uint64_t const ns = ran.end_ns - ran.begin_ns;
  credit(where, figure_of(ran.of), ns);
  if (is_new_launch) credit(where, &gpu_time::launches, 1);
  if (!where.answerable()) {
    use.outside_ranges_ns += ns;
    use.no_range.*figure_of(ran.of) += ns;
    use.no_range.launches += is_new_launch;
  }

  device& on = devices_[ran.device];
  auto const idle_ns = [&] { return elapsed(on.busy_ns, elapsed(on.first_ns, on.last_ns)); };
  use.idle_ns -= idle_ns();
  on.first_ns = std::min(on.first_ns, ran.begin_ns);
  on.last_ns = std::max(on.last_ns, ran.end_ns);
  std::uint64_t const added_ns = on.busy.add(ran.begin_ns, ran.end_ns);
  on.busy_ns += added_ns;
  use.busy_ns += added_ns;
  use.idle_ns += idle_ns();
}

void ledger::add(memory_change const& change) {
  auto const found = by_id_.find(change.id);
  // A first launch also allocates, for the variables of its module.
  if (found != by_id_.end() && found->second->does >= purpose::allocates) {
    mark_recorded(*found->second);
  }
  if (change.bytes != 0) replay_.add(change);
}

void ledger::add_dropped(std::uint64_t records) {
  totals_.lost.dropped += records;
  has_lost_work_ |= records != 0;
}

bool ledger::awaits_records(known_call const& call) const {
  if (call.does < purpose::launches || call.result == outcome::failed) return false;
  if (call.end_ns <= collected.launched_ns || (call.has_record && call.graph == 0)) return false;
  if (call.does >= purpose::allocates) return call.end_ns > collected.finished_ns;
  // Nothing says how many records the rest have, but one thread's come in the order of its calls.
  return call.kernel || threads_[call.thread].latest_recorded_ns <= call.begin_ns;
}

void ledger::settle(std::uint64_t ns) {
  while (!unjudged_.empty() &&
         (!awaits_records(*unjudged_.front()) || unjudged_.size() > remembered_launches)) {
    unjudged_.pop_front();
  }
  replay_.is_blind = has_lost_work_ || !unjudged_.empty();
  for (; !steps_.empty() && steps_.front().ns <= ns; replay_one()) {
    if (steps_.front().what != step::type::called || !awaits_records(*calls_.front())) continue;
    if (steps_.size() <= waiting_steps) {
      ns = steps_.front().ns;
      break;
    }
    ++totals_.lost.unjudged;
    unjudged_.push_back(calls_.front());
  }
  replay_.advance(ns);
  replay_.end_polls(elapsed(longest_poll_pause_ns, ns));
}

void ledger::replay_one() {
  step const next = steps_.front();
  steps_.pop_front();
  call_pointer call;
  replay_.advance(next.ns);
  if (next.what == step::type::called) {
    call = std::move(calls_.front());
    calls_.pop_front();
    bool const is_unreported = call->kernel && !call->has_record &&
                               call->result != outcome::failed &&
                               call->end_ns <= collected.launched_ns;
    totals_.lost.unreported += is_unreported;
    has_lost_work_ |= is_unreported || call->is_unfinished;
    if (call->does >= purpose::launches) forget_later(call);
  }
  replay_.is_blind = has_lost_work_ || !unjudged_.empty();
  replay_.take(next, std::move(call));
}

// A call seldom has a second record, and then soon after its first.
void ledger::forget_later(call_pointer const& call) {
  constexpr std::size_t remembered_with_a_record = 10'000;
  bool const is_complete = call->has_record && call->graph == 0;
  auto& remembered = is_complete ? recorded_ : unrecorded_;
  remembered.push_back(call);
  if (remembered.size() <= (is_complete ? remembered_with_a_record : remembered_launches)) return;
  auto const oldest = by_id_.find(remembered.front()->id);
  if (oldest != by_id_.end() && oldest->second == remembered.front()) by_id_.erase(oldest);
  remembered.pop_front();
}

void ledger::finish() {
  while (!steps_.empty()) replay_one();
  replay_.advance(never);
  replay_.end_polls(never);
  publish_costs();
}

known_call const* ledger::oldest_awaited() const {
  if (totals_.lost.dropped + totals_.lost.unreported != 0) return nullptr;
  for (auto const* calls : {&unjudged_, &calls_}) {
    for (call_pointer const& each : *calls) {
      if (each->kernel && awaits_records(*each)) return each.get();
    }
  }
  return nullptr;
}

}  // namespace x3d2::prof::charging
