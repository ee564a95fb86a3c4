#include "terminal/comparison.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "formats/names.hpp"
#include "formats/numbers.hpp"
#include "model/evidence.hpp"
#include "terminal/job_summary.hpp"
#include "terminal/run_settings.hpp"
#include "terminal/tables.hpp"

namespace x3d2::prof {
namespace {

constexpr char const* whole_run = "(whole run)";

std::string side_text(experiment const& side) {
  std::vector<double> lengths;
  ending end = side[0].run.end;
  for (profile const& each : side) {
    lengths.push_back(static_cast<double>(each.run.duration_ns));
    if (!each.run.end.succeeded()) end = each.run.end;
  }
  repeats const ns{std::move(lengths)};
  std::vector<std::string> facts;
  if (side.size() > 1) facts.push_back(counted(side.size(), "repeat"));
  if (!side[0].ranks.empty()) facts.push_back(counted(side[0].ranks.size(), "rank"));
  facts.push_back(duration_text(ns.least()) +
                  (side.size() > 1 ? " to " + duration_text(ns.most()) : ""));
  facts.push_back(ending_text(end));
  return formatted("{} ({})", command_text(side[0].run), joined(facts, ", "));
}

std::set<std::string> side_warnings(experiment const& side) {
  std::set<std::string> found;
  for (profile const& each : side) {
    if (each.run.incomplete) found.insert("a profile is incomplete.");
    if (!each.ranks.empty()) {
      for (auto& warning : job_warnings(each.ranks, {})) found.insert(std::move(warning));
    } else if (each.run.world_size > 1) {
      found.insert(formatted("a profile is of one rank out of {}.", *each.run.world_size));
    }
  }
  return found;
}

std::string growth_text(double fraction) { return formatted("{:+.1f}%", 100 * fraction); }

std::string change_text(change const& seen) {
  if (seen.before.median() == 0) return seen.after.median() == 0 ? "" : "new";
  return growth_text(seen.growth());
}

std::string spread_text(change const& seen) {
  if (seen.before.sorted().size() + seen.after.sorted().size() == 2) return "";
  if (seen.before.least() == 0 || seen.after.most() == 0) return "";
  return growth_text(seen.least_growth()) + " to " + growth_text(seen.most_growth());
}

void add_time_cells(std::vector<std::string>& cells, change const& ns, bool was_there,
                    bool is_there) {
  cells.push_back(was_there ? duration_text(ns.before.median()) : "-");
  cells.push_back(is_there ? duration_text(ns.after.median()) : "-");
  cells.push_back(was_there && is_there ? change_text(ns)
                  : is_there            ? "new"
                  : was_there           ? "gone"
                                        : "");
  cells.push_back(spread_text(ns));
}

std::string calls_text(repeats const& calls) {
  if (calls.most() == 0) return "-";
  return value_text(calls.median() < 100 ? calls.median() : std::round(calls.median()));
}

std::string slowdown_text(slowdown const& found) {
  char const* const how = found.of == slowdown::measure::gpu_time ? " on the GPU" : "";
  std::string const spread = spread_text(found.ns);
  return formatted("{}{}: {} to {} ({}{})",
                   found.range.empty() ? "The whole run" : path_text(found.range), how,
                   duration_text(found.ns.before.median()), duration_text(found.ns.after.median()),
                   change_text(found.ns), spread.empty() ? "" : ", spread " + spread);
}

std::vector<std::string> slowdown_lines(std::vector<slowdown> const& found) {
  std::vector<std::string> lines(found.size());
  std::transform(found.begin(), found.end(), lines.begin(), slowdown_text);
  return lines;
}

// A short range may be the one that changed, so those whose own time changed the most are kept.
listing list_changes(comparison const& compared, view_options const& view, std::size_t most) {
  auto const& rows = compared.tree.rows;
  std::vector<double> own_change_ns(rows.size());
  for (std::size_t index = 0; index < rows.size(); ++index) {
    if (!is_range(rows[index].of)) continue;
    double const change_ns = compared.ranges[index].host_ns.difference();
    own_change_ns[index] += change_ns;
    if (rows[index].parent != row_tree::root) own_change_ns[rows[index].parent] -= change_ns;
  }
  return list_ranges(compared.tree, view, most, [&](std::size_t index) {
    return std::optional{std::abs(own_change_ns[index])};
  });
}

}  // namespace

void add_sides(page& out, experiment const& before, experiment const& after) {
  for (auto const& [title, side] : {std::pair{"Old", &before}, {"New", &after}}) {
    out.line(formatted("{}: {}", title, side_text(*side)));
    run_description const& run = side->front().run;
    if (!run.user_notes.empty()) out.line("Noted: " + user_notes_text(run), 2);
  }
  for (auto const& [title, side] : {std::pair{"old", &before}, {"new", &after}}) {
    for (auto const& warning : side_warnings(*side)) {
      out.line(formatted("Warning: on the {} side, {}", title, warning));
    }
  }
  for (auto const& [title, side] : {std::pair{"old", &before}, {"new", &after}}) {
    auto const busy = std::count_if(side->begin(), side->end(),
                                    [](profile const& each) { return was_busy(each.run); });
    if (busy == 0) continue;
    out.line(formatted("The machine was busy in {} of {}, so the times are doubtful.", busy,
                       counted(side->size(), title + std::string{" run"})));
  }
  differences const found = differences_of(before, after);
  for (auto const& [differs, what] : {std::pair{found.command, "commands"},
                                      {found.ranks, "ranks"},
                                      {found.filter, "filters"},
                                      {found.window, "capture windows"}}) {
    if (differs) out.line(formatted("Warning: the runs had different {}.", what));
  }
}

void add_comparison(page& out, comparison const& compared, view_options const& view) {
  table shown{{{compared.per_rank ? "Mean per rank" : "Range"},
               {"Old"},
               {"New"},
               {"Change"},
               {"Spread"},
               {"Old GPU"},
               {"New GPU"},
               {"Change"},
               {"Spread"},
               {"Old GPU idle", false, 2},
               {"New GPU idle", false, 1},
               {"Old calls", false, 4},
               {"New calls", false, 3}},
              {}};
  add_time_cells(shown.rows.emplace_back(1, whole_run), compared.run_ns, true, true);
  shown.rows.back().resize(shown.columns.size());
  listing const ranges = list_changes(compared, view, out.row_limit(out.is_a_screen() ? 25 : 200));
  for (auto const& [index, name] : ranges.entries) {
    range_change const& range = compared.ranges[index];
    auto& cells = shown.rows.emplace_back(1, name);
    add_time_cells(cells, range.host_ns, range.was_there(), range.is_there());
    if (compared.tree.rows[index].measured.gpu.total_ns() != 0) {
      add_time_cells(cells, range.gpu_ns, range.was_there(), range.is_there());
    }
    cells.resize(shown.columns.size() - 4);
    for (repeats const* idle_ns : {&range.gpu_idle_ns.before, &range.gpu_idle_ns.after}) {
      cells.push_back(idle_ns->median() == 0 ? "-" : duration_text(idle_ns->median()));
    }
    cells.push_back(calls_text(range.calls.before));
    cells.push_back(calls_text(range.calls.after));
  }
  ranges.show(out, std::move(shown), "range", /*has_under=*/false);
}

void add_verdict(page& out, verdict const& judged, view_options const& view) {
  std::string const limit = formatted("by more than {:g}% and by at least {}", judged.percent,
                                      duration_text(judged.floor_ns));
  add_list(out, "Over the limit, but within the noise of the repeats:",
           slowdown_lines(judged.within_noise), view);
  add_list(out, "Over the limit, but it may be waiting for other ranks, and the job is no longer:",
           slowdown_lines(judged.only_waiting), view);
  add_list(out, "Slower " + limit + ":", slowdown_lines(judged.slower), view);
  if (judged.slower.empty()) {
    out.gap();
    out.line(formatted("No range is {}slower {}, nor is the whole run.",
                       judged.within_noise.empty() && judged.only_waiting.empty() ? "" : "clearly ",
                       limit));
  }
  if (!judged.tells_noise_from_change) {
    out.line(
        "With so few runs, the gate cannot tell noise from change. Give --old and --new five "
        "repeats each.");
  }
}

void add_missing(page& out, std::vector<label> const& gone, view_options const& view) {
  std::vector<std::string> names(gone.size());
  std::transform(gone.begin(), gone.end(), names.begin(), label_text);
  add_list(out, "Ranges of the old side that are gone:", names, view);
  if (gone.empty()) out.line("No range of the old side is gone.");
}

}  // namespace x3d2::prof
