// `x3d2-prof report`

#include "command/commands.hpp"
#include "command/job_inputs.hpp"
#include "command/memory_shortage.hpp"
#include "command/outputs.hpp"
#include "formats/csv.hpp"
#include "formats/numbers.hpp"
#include "formats/stack_text.hpp"
#include "terminal/prose.hpp"
#include "terminal/range_choice.hpp"
#include "terminal/summary.hpp"

namespace x3d2::prof {

int report(report_options const& options) {
  exit_when_out_of_memory(options.profiles);
  auto const inputs = resolve_inputs(options.profiles);
  if (!options.csv.empty()) check_output("--csv", options.csv, inputs, may_replace::no_recording);
  if (!options.html.empty()) {
    check_output("--html", options.html, inputs, may_replace::no_recording);
  }
  if (!options.folded.empty()) {
    check_output("--folded", options.folded, inputs, may_replace::no_recording);
  }
  check_distinct({options.csv, options.html, options.folded});
  auto [whole, sources, failures] = load_together(inputs);
  if (failures == inputs.size()) return error_status;
  if (auto const& under = options.view.under;
      !under.empty() && ranges_named(whole.tree, under).empty()) {
    throw std::runtime_error{no_such_range_text(whole.tree, under)};
  }
  if (!options.folded.empty()) {
    if (whole.samples.period_ns == 0) {
      throw std::runtime_error{"--folded needs a profile that was recorded with --sample"};
    }
    replace_file(options.folded, to_folded(whole.samples));
  }
  if (!options.csv.empty()) replace_file(options.csv, to_csv(whole.tree));
  std::string const unread =
      failures == 0 ? "" : formatted("{} could not be read.", counted(failures, "file"));
  if (!options.html.empty()) {
    report_prose prose = prose_of(whole, sources);
    if (failures != 0) prose.heading += "Warning: " + unread;
    replace_file(options.html, to_html(whole, prose));
  }

  page out{stdout, options.view.all};
  bool const one_of_many = whole.ranks.empty() && whole.run.world_size > 1;
  add_summary(out, std::move(whole), options.view, sources);
  if (one_of_many) out.line("This shows one rank. The other ranks are missing.");
  if (failures != 0) out.line(unread);
  if (!options.html.empty()) {
    out.gap();
    out.location(html_title, options.html);
  }
  out.print();
  return failures == 0 ? 0 : error_status;
}

}  // namespace x3d2::prof
