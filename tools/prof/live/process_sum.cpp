#include "live/process_sum.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "model/job.hpp"
#include "system/launcher.hpp"

namespace x3d2::prof {
namespace {

struct process {
  live_file* file;
  std::optional<std::uint64_t> end_ns;  ///< Nothing if it lives, or lasted to the end of the run.
};

std::vector<process> in_order_of_start(std::vector<live_file*> files) {
  std::sort(files.begin(), files.end(), [](auto const* left, auto const* right) {
    return left->header().start_ns < right->header().start_ns;
  });
  std::vector<process> processes(files.size());
  std::map<std::int32_t, std::uint64_t> next_start;  // An exec ends a process and keeps its id.
  for (std::size_t index = files.size(); index-- > 0;) {
    live::header const& header = files[index]->header();
    std::uint64_t end = header.gone_ns != 0 ? header.gone_ns : UINT64_MAX;
    if (auto const next = next_start.find(header.pid); next != next_start.end()) {
      end = std::min(end, next->second);
    }
    if (header.exit_ns != 0) end = header.exit_ns;
    processes[index] = {files[index], end == UINT64_MAX ? std::nullopt : std::optional{end}};
    next_start[header.pid] = header.start_ns;
  }
  return processes;
}

void add(process_sum& sum, live_file& file, std::uint64_t end_ns,
         std::vector<open_interval>* intervals) {
  profile one = read_process(file, end_ns, intervals);
  live::header const& header = file.header();
  run_description& run = sum.measured.run;
  run.scheduled.add(one.run.scheduled);
  run.gpu |= header.used_gpu != 0;
  if (header.filter[0] != 0) run.filter = text_in(header.filter);

  placement const place = placement_from(text_in(header.launcher));
  bool const own_rank =
      place.rank && (place.rank != run.rank || place.world_size != run.world_size);
  if (auto const [begin, end] = header.profiled; begin != 0) {
    run.capture = text_in(header.capture);
    sum.windows.push_back(
        {header.pid, own_rank ? *place.rank : -1, header.start_ns, {begin, std::min(end, end_ns)}});
  }
  if (was_spawned(text_in(header.launcher)) && !run.rank) {
    sum.measured.note({diagnostic::spawned_processes});
  }
  if (own_rank) {
    static_cast<placement&>(one.run) = place;
    one = as_job(std::move(one));
  }
  add_measurements(sum.measured, std::move(one));
}

// A process that has ended is not where a running program hangs.
void count_as_unclosed(profile& in) {
  for (auto& each : std::exchange(in.open, {})) {
    in.imbalances.push_back({false, std::move(each.where), std::move(each.path), "", 1});
  }
}

// The time for which any process had its window open.
std::uint64_t covered_ns(std::vector<window> windows) {
  std::sort(windows.begin(), windows.end(),
            [](window left, window right) { return left.begin_ns < right.begin_ns; });
  std::uint64_t covered = 0, reached = 0;
  for (auto const [begin, end] : windows) {
    covered += elapsed(std::max(begin, reached), end);
    reached = std::max(reached, end);
  }
  return covered;
}

void describe_windows(profile& result, std::vector<process_window> const& windows) {
  std::vector<window> all;
  std::map<std::optional<int>, std::vector<window>> by_rank;
  std::set<std::pair<std::int32_t, std::uint64_t>> unopened;
  for (auto const& [process, rank, start_ns, profiled] : windows) {
    all.push_back(profiled);
    by_rank[rank].push_back(profiled);
    if (profiled.begin_ns == window::never) unopened.emplace(process, start_ns);
  }
  if (all.empty()) return;
  result.run.window_ns = covered_ns(all);
  for (auto& rank : result.ranks) {
    auto const own = by_rank.find(rank.run.rank);
    if (own != by_rank.end()) rank.run.window_ns = covered_ns(own->second);
  }
  if (result.run.window_ns != 0) result.note_count(diagnostic::unopened_windows, unopened.size());
}

// The launcher is what the command saw begin and end, so each rank gets its times and its status.
void describe_ranks(profile& result) {
  if (result.ranks.empty()) return;
  run_description& run = result.run;
  run.job = result.ranks[0].run.job;
  run.rank = run.world_size = std::nullopt;
  for (auto const& rank : result.ranks)
    run.world_size = std::max(run.world_size, rank.run.world_size);
  for (auto& rank : result.ranks) {
    auto const number = rank.run.rank;
    scheduling const own = rank.run.scheduled;
    rank.run = run;
    rank.run.scheduled = own;
    rank.run.rank = number;
  }
}

void note_run(profile& result, run_state const& state) {
  result.note_count(diagnostic::outliving_processes, state.outliving);
  result.note_count(diagnostic::live_files_full,
                    static_cast<unsigned>(state.control.recorder_errno));
  if (state.control.static_program != 0) result.note({diagnostic::static_program});
}

}  // namespace

void process_sum::fold(std::vector<live_file*> files, std::vector<open_interval>* intervals) {
  for (auto const& [file, end_ns] : in_order_of_start(std::move(files))) {
    add(*this, *file, end_ns.value_or(0), intervals);
  }
  join_equal_ranks(measured);
  keep_largest(measured.memory);
  auto const limit = [&](auto& list) {
    if (list.size() <= limits::faults) return;
    list.resize(limits::faults);
    measured.note({diagnostic::unlisted_faults_of_ended_processes});
  };
  limit(measured.open);
  limit(measured.imbalances);
}

profile process_sum::complete(std::vector<live_file*> files, run_state const& state,
                              std::vector<open_interval>* intervals) && {
  auto const processes = in_order_of_start(std::move(files));
  for (auto const& [file, end_ns] : processes) {
    if (end_ns) add(*this, *file, *end_ns, intervals);
  }
  if (state.end.how == ending::way::running) count_as_unclosed(measured);
  for (auto const& [file, end_ns] : processes) {
    if (!end_ns) add(*this, *file, state.end_ns, intervals);
  }
  join_equal_ranks(measured);
  keep_largest(measured.memory);

  measured.run.end = state.end;
  measured.run.duration_ns = elapsed(state.control.start_ns, state.end_ns);
  measured.run.range_cost_ns = state.control.range_cost_ns;
  measured.run.incomplete |= state.control.recorder_errno != 0;
  describe_ranks(measured);
  describe_windows(measured, windows);
  note_run(measured, state);
  return std::move(measured);
}

}  // namespace x3d2::prof
