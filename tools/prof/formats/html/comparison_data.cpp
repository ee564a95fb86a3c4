// The report of what changed between two experiments.
#include "formats/html/document.hpp"

namespace x3d2::prof {
namespace html {
namespace {

void write_change(json_writer& out, char const* key, change const& seen) {
  if (seen.before.most() == 0 && seen.after.most() == 0) return;
  out.key(key).open('{');
  for (auto const& [side, runs] : {std::pair{"old", &seen.before}, {"new", &seen.after}}) {
    out.key(side).open('{').key("median").real(runs->median());
    out.key("least").real(runs->least()).key("most").real(runs->most()).close('}');
  }
  // The gate's own test, so that the page agrees with it.
  out.key("clear").boolean(grew_beyond_chance(seen) ||
                           grew_beyond_chance({seen.after, seen.before}));
  out.close('}');
}

/// The calls of all repeats together, for each row of `compared`.
std::vector<statistics> pooled(experiment const& side, row_tree compared, bool by_name) {
  std::vector<statistics> sums(compared.rows.size());
  for (profile const& each : side) {
    row_tree const tree = by_name ? each.tree.flattened() : each.tree;
    auto const places = compared.add_paths(tree);
    for (std::size_t index = 0; index < places.size(); ++index) {
      sums[places[index]].add(tree.rows[index].measured);
    }
  }
  return sums;
}

comparison write_ranges(json_writer& out, experiment const& before, experiment const& after,
                        bool by_name) {
  comparison compared = compare(before, after, by_name);
  auto const old_calls = pooled(before, compared.tree, by_name);
  auto const new_calls = pooled(after, compared.tree, by_name);
  chosen_rows{compared.tree, is_range}.write(
      out, by_name ? "names" : "paths", [&](std::size_t index) {
        range_change const& range = compared.ranges[index];
        write_change(out, "calls", range.calls);
        write_change(out, "host", range.host_ns);
        write_change(out, "gpu", range.gpu_ns);
        write_change(out, "gpu_idle", range.gpu_idle_ns);
        write_histograms(out, {&old_calls[index].durations, &new_calls[index].durations});
      });
  return compared;
}

}  // namespace
}  // namespace html

std::string to_html(experiment const& before, experiment const& after, report_prose const& prose) {
  return html::document(prose, [&](json_writer& out) {
    out.key("view").string("comparison");
    out.key("gate_failed").boolean(prose.gate_failed);
    out.key("has_repeats").boolean(before.size() > 1 || after.size() > 1);
    html::write_ranges(out, before, after, true);
    comparison const compared = html::write_ranges(out, before, after, false);
    out.key("per_rank").boolean(compared.per_rank);
    html::write_change(out, "run", compared.run_ns);
  });
}

}  // namespace x3d2::prof
