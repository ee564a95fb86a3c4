#include "recorder/gpu/join.hpp"

#include <mutex>

#include "recorder/cold_section.hpp"
#include "recorder/gpu/journal_reader.hpp"
#include "recorder/gpu/launch_tally.hpp"
#include "recorder/process.hpp"

namespace x3d2::prof::recorder::gpu {

struct join_state {
  explicit join_state(live::header& header) : rules{header.gpu} {}

  std::mutex mutex;  ///< Also guards the GPU figures of every range.
  charging::ledger rules;
  journal_reader journals;
  launch_tally by_range;
  join_state const* before_fork = nullptr;

  void catch_up() { rules.settle(journals.read_into(rules)); }
};

namespace {

template <class Action>
void with_state(Action action) noexcept {
  with_log([&](thread_log& log) {
    join_state* const state = since_fork->gpu;
    if (!state) return;
    std::lock_guard const lock{state->mutex};
    action(log, *state);
  });
}

void follow_all_threads(live::header& header) {
  cold_section const section;
  static join_state const* latest;  // For a leak checker, which does not read `since_fork`.
  auto* const begun = new join_state{header};
  begun->before_fork = std::exchange(latest, begun);
  since_fork->gpu = begun;
  for (thread_log* each : all_logs()) follow(*each);
}

void show_awaited(charging::known_call const* oldest, live_writer& file) {
  live::awaited_kernel& shown = file.header().awaited;
  if (!oldest) return live::publish(shown.kernel, live::record_id{0});
  cold_section const section;
  node const* const range = node_of(oldest->where.range);
  shown.statistic = range ? range->statistic.id : 0;
  shown.launched_ns = oldest->begin_ns;
  live::publish(shown.kernel, file.id_of(static_cast<name const*>(oldest->kernel)));
}

}  // namespace

journal& journal::with_room() {
  while (!has_room()) {
    unobtrusive const quiet;
    join_state& state = *since_fork->gpu;
    std::lock_guard const lock{state.mutex};
    state.catch_up();
  }
  return *this;
}

void note_call(charging::cuda_call const& call, std::string_view kernel) noexcept {
  with_log([&](thread_log& log) {
    journal* const kept = log.journal();
    if (!kept) return;
    std::uint64_t const now = shared_clock().now();
    if (!std::exchange(kept->knows_started, true)) {
      for (auto const& [id, range] : log.list_started()) {
        kept->with_room().put(journal::type::started, now, range, id);
      }
    }
    kept->with_room().put({now,
                           journal::type::called,
                           call.does,
                           {},
                           static_cast<std::uint16_t>(call.function),
                           kernel.empty() ? nullptr : &intern(nullptr, kernel),
                           std::uint64_t{call.graph} << 32 | call.id});
  });
}

void note_return(charging::outcome result) noexcept {
  with_log([&](thread_log& log) {
    journal* const kept = log.journal();
    if (!kept) return;
    kept->with_room().put(
        {shared_clock().now(), journal::type::returned, {}, result, 0, nullptr, 0});
  });
}

void note_work(work_record const& work) noexcept {
  with_state([&](thread_log& log, join_state& state) {
    if (!state.rules.knows_call(work.id)) state.catch_up();
    auto const where = state.rules.add(work);
    if (!where) return;
    gpu_work const shown{work.of,     work.name,   work.begin_ns, work.end_ns,
                         work.device, work.stream, work.bytes};
    state.by_range.add(*where, shown, log.file());
    log.add(shown);
  });
}

void note_memory(charging::memory_change const& change) noexcept {
  with_state([&](thread_log&, join_state& state) {
    if (!state.rules.knows_call(change.id)) state.catch_up();
    state.rules.add(change);
  });
}

void note_dropped(std::size_t records) noexcept {
  with_state([&](thread_log&, join_state& state) { state.rules.add_dropped(records); });
}

void note_collected(charging::ledger::collection so_far, bool is_last) noexcept {
  with_state([&](thread_log& log, join_state& state) {
    charging::ledger& rules = state.rules;
    auto& [finished_ns, launched_ns] = rules.collected;
    finished_ns = std::max(finished_ns, so_far.finished_ns);
    launched_ns = std::max(launched_ns, so_far.launched_ns);
    state.catch_up();
    if (is_last) rules.finish();
    rules.publish_costs();
    auto const* const oldest = rules.oldest_awaited();
    bool const is_late = oldest && oldest->begin_ns < finished_ns;
    show_awaited(is_late ? oldest : nullptr, log.file());
  });
}

void note_stream_name(void* stream, std::string_view name) noexcept {
  if (shared_control().tracing == 0) return;
  auto* const look_up = id_of_stream.load();
  if (auto const id = look_up ? look_up(stream) : std::nullopt) {
    with_log([&](thread_log& log) { log.announce_name(*id, name, true); });
  }
}

void note_start(std::string_view problem) noexcept {
  with_log([&](thread_log& log) {
    live::header& header = log.file().header();
    copy_text(header.gpu_problem, problem);
    header.used_gpu = problem.empty();
    if (problem.empty()) follow_all_threads(header);
  });
}

void follow(thread_log& log) {
  if (join_state* const state = since_fork->gpu) state->journals.follow(log);
}

}  // namespace x3d2::prof::recorder::gpu
