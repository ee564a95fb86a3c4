// `x3d2-prof run`
#include <sys/wait.h>

#include <cstdlib>
#include <cstring>

#include "command/commands.hpp"
#include "command/outputs.hpp"
#include "command/run_environment.hpp"
#include "common/untimed_mpi.h"
#include "formats/csv.hpp"
#include "formats/numbers.hpp"
#include "formats/profile_json.hpp"
#include "formats/stack_text.hpp"
#include "formats/timeline.hpp"
#include "live/live_directory.hpp"
#include "live/process_watch.hpp"
#include "live/sample_file.hpp"
#include "model/work.hpp"
#include "system/child.hpp"
#include "system/launcher.hpp"
#include "terminal/printable.hpp"
#include "terminal/prose.hpp"
#include "terminal/summary.hpp"

namespace x3d2::prof {
namespace {

int wait_for_end(child& program, live_directory const& live, process_watch& processes) {
  // A thread's queue of events fills in a few milliseconds.
  auto const pause = live.control().tracing ? std::chrono::milliseconds{2} : pulse_period;
  for (bool busy = false;; live.pulse()) {
    auto const status = program.wait_for(busy ? std::chrono::milliseconds{0} : pause);
    busy = processes.poll();
    if (status) return *status;
  }
}

/// One output that fails does not cost the others.
template <class Action>
bool attempt(Action action) {
  try {
    action();
    return true;
  } catch (std::exception const& error) {
    print_error(cause_of(error));
    return false;
  }
}

void note_untimed_mpi(profile& result, fs::path const& live_folder) {
  for (auto const& [file, why] :
       {std::pair{X3D2_PROF_MPI_BYPASSED_FILE, diagnostic::mpi_bypassed},
        std::pair{X3D2_PROF_MPI_LARGE_COUNTS_FILE, diagnostic::mpi_large_counts}}) {
    if (std::error_code unused; fs::exists(live_folder / file, unused)) result.note({why});
  }
  for (auto const& row : result.tree.rows) {
    if (is_mpi_call(row.id) && row.id.name.rfind("MPI_Comm_spawn", 0) == 0) {
      result.note({diagnostic::spawned_processes});
    }
  }
}

struct outputs {
  std::string profile, csv, trace, html, folded;
};

void print_summary(profile result, bool one_of_many, view_options const& view,
                   outputs const& written) {
  page out{stderr, view.all};
  add_summary(out, std::move(result), view);
  if (one_of_many ||
      !(written.profile + written.csv + written.trace + written.html + written.folded).empty())
    out.gap();
  if (one_of_many) {
    out.line(written.profile.empty()
                 ? "This shows one rank, rank 0. With --output, each rank stores a profile."
                 : "This shows one rank, rank 0. `x3d2-prof report` merges the ranks' profiles.");
  }
  if (!written.profile.empty()) out.location("Profile: ", written.profile);
  if (!written.csv.empty()) out.location("CSV: ", written.csv);
  if (!written.trace.empty()) out.location("Timeline (open in ui.perfetto.dev): ", written.trace);
  if (!written.html.empty()) out.location(html_title, written.html);
  if (!written.folded.empty()) out.location("Folded stacks: ", written.folded);
  out.print();
}

// Returns whether all went well. `goes_on` keeps the live files for processes that still write
// them.
bool deliver(profile result, live_directory& live, std::optional<timeline>& trace, outputs names,
             placement const& own, view_options const& view, bool goes_on) {
  bool complete = !result.run.incomplete;
  if (live.control().recorder_errno != 0 && live.is_intact()) {
    print_error(formatted("cannot write in {}: {}", live.path().string(),
                          std::strerror(live.control().recorder_errno)));
  }
  auto const write = [&](std::string& name, auto action) {
    if (name.empty() || attempt(action)) return true;
    name.clear();
    return complete = false;
  };
  bool const stored = write(names.profile, [&] { write_profile(names.profile, result); });
  bool const tabled = write(names.csv, [&] { replace_file(names.csv, to_csv(result.tree)); });
  bool const drawn =
      write(names.html, [&] { replace_file(names.html, to_html(result, prose_of(result))); });
  bool const folded =
      write(names.folded, [&] { replace_file(names.folded, to_folded(result.samples)); });
  write(names.trace, [&] { trace->finish(live.control().clock); });
  bool const keep = (!stored || !tabled || !drawn || !folded || goes_on) && live.is_intact();
  live.keep(keep);
  if (own.rank.value_or(0) == 0) {
    bool const one_of_many = own.rank && own.world_size != 1 && result.ranks.empty();
    attempt([&] { print_summary(std::move(result), one_of_many, view, names); });
  }
  if (keep) print_error("`x3d2-prof report` can still read " + live.path().string());
  return complete;
}

}  // namespace

int run(run_options const& options) {
  reserve_standard_streams();
  profile description;
  description.run = describe_run(options.command);
  description.run.user_notes = options.notes;
  outputs const names{
      output_name(options.output, description.run), output_name(options.csv, description.run),
      output_name(options.trace, description.run), output_name(options.html, description.run),
      output_name(options.folded, description.run)};
  auto const streams = check_run_outputs(
      {names.profile, names.csv, names.trace, names.html, names.folded}, options.command);
  child program;  // Only now, so that a signal can end the wait for a pipe's reader.
  prepare_environment(options, description);

  fs::path const stored = is_stream(names.profile) ? "" : names.profile;
  live_directory live{stored, options.live_parent, description, !names.trace.empty()};
  setenv(live::directory_variable, live.path().c_str(), 1);
  if (options.sample) create_sample_file(live.path());

  // A launcher may kill this command before it stores anything. With a file under the final name
  // from the start, `report p*.json` still finds every rank, and reads the live files beside it.
  bool const placeholder = description.run.rank && !stored.empty() && !fs::exists(stored);
  if (placeholder) write_profile(stored, description);
  try {
    live.control().start_ns = live.control().clock.now();
    program.start(options.command);
  } catch (launch_error const&) {
    if (placeholder) fs::remove(stored);
    throw;
  }
  live.keep(true);

  std::optional<timeline> trace;
  if (!names.trace.empty()) {
    trace.emplace(names.trace, description.run, live.control().start_ns);
    trace->flush(live.control().clock);  // So that it says when it began, wherever it is cut.
  }
  process_watch processes{live, description, trace ? &*trace : nullptr};
  int const wait_status = wait_for_end(program, live, processes);
  live.record_end(wait_status);
  bool complete = false;
  attempt([&] {
    profile result = processes.finish(program.cpu_ns());
    note_untimed_mpi(result, live.path());
    bool const goes_on = processes.outliving() != 0 && !stored.empty();
    complete =
        deliver(std::move(result), live, trace, names, description.run, options.view, goes_on);
  });

  int const status =
      WIFSIGNALED(wait_status) ? 128 + WTERMSIG(wait_status) : WEXITSTATUS(wait_status);
  return status == 0 && !complete ? error_status : status;
}

}  // namespace x3d2::prof
