// `x3d2-prof diff`
#include "command/commands.hpp"
#include "command/job_inputs.hpp"
#include "command/memory_shortage.hpp"
#include "command/outputs.hpp"
#include "terminal/comparison.hpp"
#include "terminal/prose.hpp"
#include "terminal/stack_tables.hpp"

namespace x3d2::prof {
namespace {

char const* what_the_gate_needs(unfit reason) {
  switch (reason) {
    case unfit::failed:
      return "runs that ended with status 0";
    case unfit::incomplete:
      return "whole profiles, and one is incomplete";
    case unfit::missing_ranks:
      return "whole jobs, and one has missing ranks";
    default:
      return "whole jobs, and one has a rank twice";
  }
}

}  // namespace

int diff(diff_options const& options) {
  std::vector<std::string> names = options.old_profiles;
  names.insert(names.end(), options.new_profiles.begin(), options.new_profiles.end());
  exit_when_out_of_memory(names);
  auto const old_inputs = resolve_inputs(options.old_profiles);
  auto const new_inputs = resolve_inputs(options.new_profiles);
  if (!options.html.empty()) {
    for (auto const* inputs : {&old_inputs, &new_inputs}) {
      check_output("--html", options.html, *inputs, may_replace::no_recording);
    }
  }
  experiment const before = load_jobs(old_inputs);
  experiment const after = load_jobs(new_inputs);
  comparison const compared = compare(before, after, options.view.flat);
  page out{stdout, options.view.all};
  add_sides(out, before, after);
  add_comparison(out, compared, options.view);
  add_changed_functions(out, before, after);

  std::optional<verdict> judged;
  std::optional<std::vector<label>> gone;
  char const* lacking = nullptr;
  if (options.fail_above_percent || options.fail_on_missing) {
    comparison const by_name = compare(before, after, true);
    if (auto const reason = why_unfit(before, after)) lacking = what_the_gate_needs(*reason);
    if (!lacking && options.fail_on_missing) gone = missing_ranges(by_name);
    if (!lacking && options.fail_above_percent) {
      if (by_name.is_comparable()) {
        judged = judge(compared, by_name, *options.fail_above_percent);
      } else if (!gone || gone->empty()) {
        lacking = "a range that both sides have";
      }
    }
  }
  if (judged) add_verdict(out, *judged, options.view);
  if (gone) add_missing(out, *gone, options.view);
  if (!options.html.empty()) {
    replace_file(options.html, to_html(before, after, prose_of(before, after, judged, gone)));
    out.gap();
    out.location(html_title, options.html);
  }
  out.print();
  if (lacking) {
    std::string const flag = options.fail_above_percent ? "--fail-above" : "--fail-on-missing";
    throw std::runtime_error{flag + " needs " + lacking};
  }
  return (judged && !judged->slower.empty()) || (gone && !gone->empty()) ? regression_status : 0;
}

}  // namespace x3d2::prof
