#include "charging/replay.hpp"

#include <algorithm>

#include "common/clock.hpp"

namespace x3d2::prof::charging {

void credit(place const& where, std::uint64_t gpu_time::*figure, std::uint64_t amount) noexcept {
  where.visit_innermost([&](account& innermost, bool other_threads) {
    // The main thread's range did not wait, and the work is not its own.
    if (other_threads && figure == &gpu_time::wait_ns) return;
    bool const is_kept_apart = other_threads && figure != &gpu_time::launches;
    for (account* each = &innermost; each; each = each->parent) {
      each->figures->*(is_kept_apart ? &gpu_time::other_threads_ns : figure) += amount;
    }
  });
}

void replay::add(work const& ran, call_pointer launch, bool is_profiled) {
  work_.push({ran, std::move(launch), is_profiled});
}

void replay::advance(std::uint64_t ns) {
  for (; !work_.empty() && work_.top().ran.begin_ns <= ns; work_.pop()) {
    auto const& [ran, launch, is_profiled] = work_.top();
    if (is_blind) idle.doubt();
    idle.add_work(ran, launch.get(), is_profiled);
    if (ran.pageable_bytes != 0) continue;
    useful_ns_ += elapsed(std::max(ran.begin_ns, useful_until_ns_), ran.end_ns);
    useful_until_ns_ = std::max(useful_until_ns_, ran.end_ns);
  }
  if (is_blind) idle.doubt();
  while (!memory_changes_.empty() && memory_changes_.begin()->first <= ns) {
    change_memory(memory_changes_.extract(memory_changes_.begin()).mapped());
  }
}

void replay::take(step const& next, call_pointer call) {
  advance(next.ns);
  if (next.thread >= calls_.size()) calls_.resize(next.thread + 1);
  // A run of polls has no step for its return. Another thread may end a range at any time.
  if (next.what != step::type::ended) end_call(calls_[next.thread]);
  idleness::activity& doing = idle.change(next.thread, next.ns);
  raise_peaks(doing.ranges, next.ns);
  switch (next.what) {
    case step::type::entered:
      ++next.range->calls;
      [[fallthrough]];
    case step::type::left:
      doing.ranges.innermost = next.range;
      break;
    case step::type::started:
      ++next.range->calls;
      doing.ranges.start(*next.range);
      break;
    case step::type::ended:
      doing.ranges.end(*next.range);
      break;
    case step::type::called:
      begin_call(doing, std::move(call));
      break;
    case step::type::returned:
      doing.call.reset();
      break;
    case step::type::retired:
      doing = {};
  }
  raise_peaks(doing.ranges, next.ns);
}

void replay::begin_call(idleness::activity& doing, call_pointer call) {
  purpose does = call->does;
  if (does == purpose::loads_code) idle.excuse();
  if (does == purpose::frees) ++unmatched_frees_;
  if (does == purpose::allocates) {
    // Memory that only grows is not allocated again and again.
    if (unmatched_frees_ == 0) does = purpose::other;
    unmatched_frees_ -= std::min<std::uint64_t>(unmatched_frees_, 1);
  }
  // Most of a run of polls is the host's own code.
  if (does != purpose::polls) doing.call = does;
  if (call->last_end_ns != 0) idle.add_launch(*call);
  call_under_way& begun = calls_[call->thread];
  begun.ahead = waits_.begin(*call);
  begun.useful_ns = useful_ns(call->begin_ns);
  begun.call = std::move(call);
}

void replay::end_call(call_under_way& ending) {
  call_pointer const call = std::move(ending.call);
  if (!call || call->end_ns == never) return;
  std::uint64_t const wait_ns = waits_.wait_ns(*call, ending.ahead);
  std::uint64_t begin_ns = call->begin_ns, end_ns = call->end_ns;
  if (!profiled_.clip(begin_ns, end_ns)) return;
  if (wait_ns != 0) credit(call->where, &gpu_time::wait_ns, std::min(wait_ns, end_ns - begin_ns));
  if (!call->copies_pageable || call->graph != 0 || is_blind) return;
  std::uint64_t const hidden_ns =
      std::max(elapsed(ending.useful_ns, useful_ns(end_ns)),
               elapsed(begin_ns, std::min(ending.ahead.last_end_ns, call->work_begin_ns)));
  idle.add_cost(call->where.answerable(), &gpu_time::pageable_ns,
                elapsed(hidden_ns, end_ns - begin_ns));
}

void replay::end_polls(std::uint64_t ns) {
  for (call_under_way& each : calls_) {
    if (each.call && each.call->does == purpose::polls && each.call->end_ns < ns) end_call(each);
  }
}

std::uint64_t replay::useful_ns(std::uint64_t now_ns) const noexcept {
  return elapsed(elapsed(now_ns, useful_until_ns_), useful_ns_);
}

// What was allocated before tracing began is unknown, and so its release changes nothing.
void replay::change_memory(memory_change const& change) {
  std::pair const block{change.address, change.bytes};
  if (change.is_release) {
    auto const found = held_.find(block);
    if (found == held_.end()) return;
    if (--found->second == 0) held_.erase(found);
    held_bytes_ -= change.bytes;
    return;
  }
  ++held_[block];
  held_bytes_ += change.bytes;
  idle.visit_threads([&](auto const& doing) { raise_peaks(doing.ranges, change.ns); });
  totals_.peak_bytes = std::max(totals_.peak_bytes, held_bytes_);
}

void replay::raise_peaks(open_ranges const& open, std::uint64_t ns) const {
  if (held_bytes_ == 0 || ns < profiled_.begin_ns || ns >= profiled_.end_ns) return;
  open.here().visit_innermost([&](account& innermost, bool) {
    for (account* each = &innermost; each && each->figures->peak_bytes < held_bytes_;
         each = each->parent) {
      each->figures->peak_bytes = held_bytes_;
    }
  });
}

}  // namespace x3d2::prof::charging
