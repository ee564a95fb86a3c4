#include "terminal/summary.hpp"

#include <algorithm>
#include <utility>

#include "formats/diagnostic_text.hpp"
#include "formats/names.hpp"
#include "formats/numbers.hpp"
#include "model/breakdown.hpp"
#include "model/job.hpp"
#include "model/subtree.hpp"
#include "terminal/breakdown_tables.hpp"
#include "terminal/findings.hpp"
#include "terminal/job_summary.hpp"
#include "terminal/memory_text.hpp"
#include "terminal/open_ranges.hpp"
#include "terminal/range_choice.hpp"
#include "terminal/rank_table.hpp"
#include "terminal/run_settings.hpp"
#include "terminal/sample_tables.hpp"
#include "terminal/stack_tables.hpp"
#include "terminal/tables.hpp"

namespace x3d2::prof {
namespace {

void add_run_heading(page& out, run_description const& run) {
  std::string const rank =
      !run.rank ? ""
                : formatted("rank {}{}, ", *run.rank,
                            run.world_size ? formatted(" of {}", *run.world_size) : "");
  add_heading(out, run, rank + duration_text(run.duration_ns) + ", " + ending_text(run.end));
}

// The tables share one screen, and the ranges get what the other large ones leave.
std::size_t rows_for_ranges(profile const& shown) {
  auto const& rows = shown.tree.rows;
  bool const has_gpu_work =
      std::any_of(rows.begin(), rows.end(), [](auto const& row) { return is_gpu_work(row.of); });
  int const taken = (shown.ranks.size() > 1 ? 14 : 0) + (has_gpu_work ? 10 : 0) +
                    (shown.samples.period_ns != 0 ? 16 : 0);
  return static_cast<std::size_t>(std::max(34 - taken, 14));
}

// Returns the view that remains to be applied.
view_options narrow_to_range(page& out, profile& shown, view_options view) {
  if (view.under.empty()) return view;
  out.gap();
  std::vector<bool> const chosen = ranges_named(shown.tree, view.under);
  if (chosen.empty()) {
    out.line(no_such_range_text(shown.tree, std::exchange(view.under, {})) + '.');
  } else {
    out.paragraph(formatted("Only the ranges under {}; shares are of the whole run.", view.under));
    shown = subtree_of(std::move(shown), chosen);
  }
  return view;
}

void add_closing_notes(page& out, profile const& shown, view_options const& view) {
  if (!shown.memory.empty()) out.gap();
  add_memory_peaks(out, shown.memory, view.all);
  out.note_omissions();
  add_open_ranges(out, shown, view);
  add_imbalances(out, shown, view);
  if (!shown.ranks.empty()) return add_rank_notes(out, shown, view);
  if (!shown.notes.empty()) out.gap();
  for (auto const& note : sentences_of(shown.notes)) out.line(note);
}

void add_measured(page& out, profile shown, view_options const& view) {
  if (can_split(shown.samples, view.by)) {
    bool const has_ranges_to_split =
        !(view.by == split_by::rank ? by_rank(shown) : by_thread(shown)).parts.empty();
    if (has_ranges_to_split) add_breakdown(out, shown, view);
    add_split_samples(out, shown.samples, view);
    return add_closing_notes(out, shown, view);
  }
  if (view.by != split_by::nothing && add_breakdown(out, shown, view)) {
    return add_closing_notes(out, shown, view);
  }
  std::optional<rank_table> ranks;
  if (shown.ranks.size() > 1) ranks.emplace(shown, view.flat);
  if (view.flat) shown = flattened(std::move(shown));
  out.fit_to_screen([&](page& attempt) {
    if (ranks) ranks->add_to(attempt, shown.tree, view.depth);
    add_tables(attempt, shown, view, attempt.row_limit(rows_for_ranges(shown)));
    add_samples(attempt, shown, view);
    add_closing_notes(attempt, shown, view);
  });
}

}  // namespace

void add_summary(page& out, profile shown, view_options const& view,
                 std::vector<std::string> const& sources) {
  if (!shown.ranks.empty()) {
    add_job_heading(out, shown, sources);
  } else {
    add_run_heading(out, shown.run);
  }
  if (!shown.run.user_notes.empty()) out.line("Noted: " + user_notes_text(shown.run));
  add_settings(out, shown);
  add_findings(out, findings_in(shown));
  add_busy_warning(out, shown.run);
  add_mpi_advice(out, shown);
  view_options const remaining = narrow_to_range(out, shown, view);
  add_measured(out, std::move(shown), remaining);
}

}  // namespace x3d2::prof
