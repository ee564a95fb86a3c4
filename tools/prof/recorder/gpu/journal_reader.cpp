#include "recorder/gpu/journal_reader.hpp"

#include <algorithm>

#include "recorder/capture_window.hpp"
#include "recorder/cold_section.hpp"
#include "recorder/connection.hpp"

namespace x3d2::prof::recorder::gpu {

void journal_reader::follow(thread_log& log) {
  if (log.journal()) return;
  auto* const begun = followed_.emplace_back(source{&log, new journal}).entries;
  begun->put(journal::type::left, shared_clock().now(), log.innermost());
  followed_count_ = followed_.size();
  log.keep_journal(*begun);
}

// An event that caused another is in its journal before the other's time is taken. So it is never
// read after it.
std::uint64_t journal_reader::read_into(charging::ledger& rules) {
  std::uint64_t const until_ns = shared_clock().now();
  if (sources_.size() != followed_count_) {
    cold_section const section;
    while (sources_.size() != followed_.size()) sources_.push_back(followed_[sources_.size()]);
  }
  rules.profiled = capture::profiled();
  events_.clear();
  for (charging::ledger::thread index = 0; index < sources_.size(); ++index) {
    source& from = sources_[index];
    if (from.log == since_fork->main_log) rules.set_main_thread(index);
    from.entries->read(until_ns, [&](journal::entry entry) {
      from.latest_ns = entry.ns = std::max(from.latest_ns, entry.ns);
      events_.push_back({entry, index});
    });
  }
  auto const by_time = [](event const& left, event const& right) {
    return left.entry.ns < right.entry.ns;
  };
  if (!std::is_sorted(events_.begin(), events_.end(), by_time)) {
    std::stable_sort(events_.begin(), events_.end(), by_time);
  }
  for (event const& each : events_) pass_on(each, rules);
  return until_ns;
}

charging::account* journal_reader::account_of(void const* range) {
  auto const* const of = static_cast<node const*>(range);
  if (!of) return nullptr;
  if (auto const known = accounts_.find(of); known != accounts_.end()) return &known->second;
  bool const is_window = of->label->for_window == capture::role::marker;
  range_account added{{account_of(of->parent), &of->statistic.data->gpu, is_window}, of};
  return &accounts_.emplace(of, std::move(added)).first->second;
}

void journal_reader::pass_on(event const& next, charging::ledger& rules) {
  journal::entry const& entry = next.entry;
  if (entry.what == journal::type::called) {
    rules.begin_call(next.thread, entry.ns,
                     {static_cast<std::uint32_t>(entry.id), entry.function,
                      static_cast<std::uint32_t>(entry.id >> 32), entry.does, entry.subject});
  } else if (entry.what == journal::type::returned) {
    rules.end_call(next.thread, entry.ns, entry.result);
  } else if (entry.what == journal::type::ended) {
    auto const start = started_.extract(entry.id);
    if (start) rules.add({entry.ns, start.mapped().range, start.mapped().thread, entry.what});
  } else {
    charging::step const step{entry.ns, account_of(entry.subject), next.thread, entry.what};
    if (entry.what != journal::type::started || started_.emplace(entry.id, step).second) {
      rules.add(step);
    }
  }
}

}  // namespace x3d2::prof::recorder::gpu
