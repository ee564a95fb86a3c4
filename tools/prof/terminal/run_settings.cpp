#include "terminal/run_settings.hpp"

#include <algorithm>

#include <x3d2/nvtx/detail/settings/filter.hpp>

#include "formats/names.hpp"
#include "formats/numbers.hpp"
#include "model/work.hpp"
#include "terminal/printable.hpp"

namespace x3d2::prof {
namespace {

void explain_no_ranges(page& out, run_description const& run) {
  out.gap();
  out.line("No range arrived. The likely causes:");
  if (run.end.how == ending::way::unrecorded) out.line("nsys was not told to trace nvtx.", 2);
  if (run.window_ns == 0) {
    out.line(formatted("The window X3D2_NVTX_CAPTURE={} never opened: no range reached that entry.",
                       run.capture),
             2);
  }
  out.line("The program was built without X3D2_NVTX, or has no NVTX ranges.", 2);
  out.line(run.switched_off ? "The ranges are switched off: X3D2_NVTX says so in the environment."
                            : "The ranges were switched off, by X3D2_NVTX=0 or set_enabled(false).",
           2);
  out.line(run.filter.empty() ? "They were all filtered out by X3D2_NVTX_FILTER."
                              : formatted("X3D2_NVTX_FILTER={} filtered them all out.", run.filter),
           2);
  out.line(
      "The program is linked statically, or a script cleared its environment or did not "
      "wait for it.",
      2);
}

// The filter is the library's, so it lets other NVTX clients' ranges through.
std::string filter_text(std::string const& filter, row_tree const& tree) {
  auto const escaped = std::find_if(tree.rows.begin(), tree.rows.end(), [&](auto const& row) {
    bool const is_ours =
        is_mpi_call(row.id) || row.id.domain == "x3d2-prof" || row.id == label{"x3d2", "capture"};
    return !is_gpu_work(row.of) && row.of != kind::counter && !is_ours &&
           !nvtx::detail::match_filter(filter, row.id.name, row.id.domain).passes;
  });
  if (escaped == tree.rows.end()) return "Limited by X3D2_NVTX_FILTER=" + filter;
  return formatted("X3D2_NVTX_FILTER={} acts only on x3d2-nvtx's own ranges, and not on {}.",
                   filter, abridged_name(label_text(escaped->id)));
}

}  // namespace

void add_settings(page& out, profile const& shown) {
  run_description const& run = shown.run;
  row_tree const& tree = shown.tree;
  // --sample and --mpi need no ranges, so none are missed unless a setting asks for some.
  bool const needs_ranges = (shown.samples.period_ns == 0 && !run.mpi) || run.switched_off ||
                            !run.filter.empty() || run.window_ns;
  if (needs_ranges && std::none_of(tree.rows.begin(), tree.rows.end(), [](auto const& row) {
        return is_range(row.of) && row.measured.count != 0;
      })) {
    return explain_no_ranges(out, run);
  }
  if (!run.filter.empty()) out.line(filter_text(run.filter, tree));
  if (run.window_ns) {
    out.line(
        formatted("Limited to the window X3D2_NVTX_CAPTURE={}, which {}", run.capture,
                  run.window_ns == 0 ? "never opened" : "lasted " + duration_text(*run.window_ns)));
  }
}

std::string command_text(run_description const& run, std::size_t width) {
  std::string whole = printable(joined(run.command, " "));
  if (display_width(whole) <= width) return whole;
  std::vector<std::string> words = run.command;
  for (auto& word : words) {
    if (word.rfind('/', 0) == 0) word.erase(0, word.rfind('/') + 1);
  }
  std::string const brief = printable(joined(words, " "));
  return display_width(brief) <= width ? brief : std::string{first_cells(brief, width - 3)} + "...";
}

void add_heading(page& out, run_description const& run, std::string const& facts) {
  constexpr std::size_t least_width = 24, most_width = 200;
  std::size_t const others = formatted("x3d2-prof:  ({})", facts).size();
  std::size_t const room = out.width() - std::min(out.width(), others);
  out.line(formatted("x3d2-prof: {} ({})",
                     command_text(run, std::clamp(room, least_width, most_width)), facts));
}

std::string user_notes_text(run_description const& run) {
  std::vector<std::string> notes;
  notes.reserve(run.user_notes.size());
  for (auto const& [key, value] : run.user_notes) notes.push_back(formatted("{}={}", key, value));
  return joined(notes, ", ");
}

}  // namespace x3d2::prof
