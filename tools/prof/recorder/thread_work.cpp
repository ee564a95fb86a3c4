#include "recorder/thread_work.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cinttypes>
#include <cstdio>
#include <utility>

#include "recorder/cold_section.hpp"
#include "recorder/connection.hpp"

namespace x3d2::prof::recorder {
namespace {

live::ended_threads* append_record(live_writer& file, live::record_id thread, name const& label) {
  cold_section const section;
  live::record_id const name_id = file.id_of(&label);
  auto const fill = [&](live::ended_threads& record) {
    record.thread = thread;
    record.name = name_id;
  };
  return file.append<live::ended_threads>(fill).data;
}

}  // namespace

std::optional<scheduling> scheduling_of(std::uint32_t thread_id) noexcept {
  unobtrusive const quiet;
  std::array<char, 64> path{}, text{};
  std::snprintf(path.data(), path.size(), "/proc/self/task/%" PRIu32 "/schedstat", thread_id);
  int const descriptor = open(path.data(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return {};
  scheduling now{};
  bool const known =
      read(descriptor, text.data(), text.size() - 1) > 0 &&
      std::sscanf(text.data(), "%" SCNu64 " %" SCNu64, &now.running_ns, &now.queued_ns) == 2;
  close(descriptor);
  return known ? std::optional{now} : std::nullopt;
}

pauses pause_meter::read(live::thread& thread, std::uint64_t now, std::uint64_t ns) noexcept {
  constexpr std::uint64_t longest_bare_loop_ns = 2'000;
  // In a virtual machine, going to sleep and waking again can take over 50 us of CPU time.
  constexpr std::uint64_t longest_wake_ns = 200'000;
  // Telling sleep from queueing takes microseconds, so a shorter pause passes for sleep.
  constexpr std::uint64_t least_queueing_ns = 500'000;

  bool const is_first = off_core_ns_ == 0;
  if (ns < least_pause_ns && !is_first) return {0, 0, ns < longest_bare_loop_ns ? ns : 0};
  errno_guard const keep_errno;
  std::uint64_t const running_ns = read_clock(CLOCK_THREAD_CPUTIME_ID);
  std::uint64_t const gained_ns = elapsed(running_ns + off_core_ns_, now);
  std::uint64_t const paused_ns = is_first || running_ns == 0 ? 0 : std::min(ns, gained_ns);
  thread.scheduled.running_ns = running_ns;
  off_core_ns_ += gained_ns;
  bool const only_paused = ns - paused_ns < std::clamp(paused_ns, least_pause_ns, longest_wake_ns);
  if (brief_ns_ == 0 && !is_first && only_paused) return {0, 0, ns};
  set_polling(false);

  // Unless the thread is new, what it queued for before its first event must be set aside.
  if ((is_first ? running_ns : paused_ns) < least_queueing_ns) return {paused_ns, 0, 0};
  auto const given = scheduling_of(thread.label.id);
  if (!given) return {paused_ns, 0, 0};
  std::uint64_t const queued_ns = std::min(paused_ns, elapsed(queued_ns_, given->queued_ns));
  // The thread may have queued again since `now`, and that belongs to the next stretch.
  queued_ns_ = std::max(queued_ns_ + queued_ns,
                        elapsed(elapsed(now, shared_clock().now()), given->queued_ns));
  thread.scheduled.queued_ns = given->queued_ns;
  return {paused_ns - queued_ns, queued_ns, 0};
}

void ended_threads::add(live_writer& file, call_tree const& tree, stored<live::thread> thread) {
  for (auto& [label, known] : names_) known.sums = {};
  tree.for_each([&](node const& each) {
    if (each.of != kind::push_pop) return;
    live::statistic const& own = *each.statistic.data;
    // A range's wait for the GPU includes those of its inner ranges.
    auto const wait_ns = static_cast<std::int64_t>(own.gpu.wait_ns);
    if (each.parent && wait_ns != 0) names_[each.parent->label].sums.work_ns += wait_ns;
    auto& sums = names_[each.label].sums;
    sums.work_ns += static_cast<std::int64_t>(own.self_ns - own.paused.polling_ns) - wait_ns;
    sums.paused.add(own.paused);
    sums.calls += own.count;
    sums.ends_ns += own.ends_ns;
  });

  live::thread& ending = *thread.data;
  for (auto& [label, known] : names_) {
    auto const& [work_ns, paused, calls, ends_ns] = known.sums;
    if (work_ns <= 0) continue;
    auto own = work_shares::time::of(static_cast<std::uint64_t>(work_ns), paused, calls, ends_ns);
    if (known.record) own = own.without(known.record->shares.all);
    if (own.work_ns == 0) continue;
    if (!known.record) known.record = append_record(file, thread.id, *label);
    if (known.record->shares.add(work_shares::of_one(own))) known.record->slowest = ending.label;
  }
  ending.of_ended_threads.add(std::exchange(ending.scheduled, {}));
}

}  // namespace x3d2::prof::recorder
