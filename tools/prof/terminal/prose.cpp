#include "terminal/prose.hpp"

#include "formats/diagnostic_text.hpp"
#include "formats/names.hpp"
#include "formats/numbers.hpp"
#include "terminal/comparison.hpp"
#include "terminal/findings.hpp"
#include "terminal/job_summary.hpp"
#include "terminal/memory_text.hpp"
#include "terminal/open_ranges.hpp"
#include "terminal/rank_table.hpp"
#include "terminal/run_settings.hpp"

namespace x3d2::prof {
namespace {

std::string heading_of(profile const& measured, std::vector<std::string> const& sources) {
  run_description const& run = measured.run;
  std::vector<std::string> facts{duration_text(run.duration_ns), ending_text(run.end)};
  if (!measured.ranks.empty()) facts.insert(facts.begin(), counted(measured.ranks.size(), "rank"));
  if (!run.user_notes.empty()) facts.push_back(user_notes_text(run));
  page out;
  out.line(joined(facts, ", "));
  if (!measured.ranks.empty()) {
    for (auto const& warning : job_warnings(measured.ranks, sources))
      out.line("Warning: " + warning);
  } else if (run.world_size > 1) {
    out.line(
        formatted("Warning: this is only rank {} of {}.", run.rank.value_or(0), *run.world_size));
  }
  return out.text();
}

std::string notes_of(profile const& measured) {
  view_options const view;
  page out;
  add_settings(out, measured);
  add_busy_warning(out, measured.run);
  add_memory_peaks(out, measured.memory, view.all);
  add_open_ranges(out, measured, view);
  add_imbalances(out, measured, view);
  add_mpi_advice(out, measured);
  if (measured.ranks.empty()) {
    for (auto const& note : sentences_of(measured.notes)) out.line(note);
  } else {
    add_rank_notes(out, measured, view);
  }
  return out.text();
}

}  // namespace

report_prose prose_of(profile const& measured, std::vector<std::string> const& sources) {
  report_prose prose{
      command_text(measured.run), heading_of(measured, sources), notes_of(measured), {}};
  for (finding const& found : findings_in(measured)) {
    auto const range_of = [](auto const& each) -> std::optional<label> { return each.range; };
    prose.findings.push_back({finding_text(found), std::visit(range_of, found)});
  }
  return prose;
}

report_prose prose_of(experiment const& before, experiment const& after,
                      std::optional<verdict> const& judged,
                      std::optional<std::vector<label>> const& gone) {
  page sides;
  add_sides(sides, before, after);
  report_prose prose{command_text(after.front().run), sides.text(), {}, {}};
  if (judged) {
    page out;
    add_verdict(out, *judged, view_options{});
    prose.findings.push_back({out.text()});
    prose.gate_failed = !judged->slower.empty();
  }
  if (gone) {
    page out;
    add_missing(out, *gone, view_options{});
    prose.findings.push_back({out.text()});
    prose.gate_failed |= !gone->empty();
  }
  return prose;
}

}  // namespace x3d2::prof
