#include <cmath>
#include <csignal>
#include <cstdlib>

#include <CLI/CLI.hpp>

#include "command/commands.hpp"
#include "formats/number_scanner.hpp"
#include "system/child.hpp"
#include "terminal/printable.hpp"

namespace x3d2::prof {
namespace {

std::size_t parse_depth(std::string const& text) {
  std::size_t levels = 0;
  std::string const digits = CLI::detail::trim_copy(text);
  number_scanner in{digits};
  if (!in.read(levels) || !in.at_end() || levels == 0) {
    throw CLI::ValidationError{"--depth", "'" + text + "' is not a whole number from 1 up"};
  }
  return levels;
}

split_by parse_split(std::string const& text) {
  std::string const word = CLI::detail::to_lower(CLI::detail::trim_copy(text));
  if (word == "rank" || word == "ranks") return split_by::rank;
  if (word == "thread" || word == "threads") return split_by::thread;
  if (word == "category" || word == "categories") return split_by::category;
  throw CLI::ValidationError{"--by", "'" + text + "' is not rank, thread or category"};
}

void add_view_options(CLI::App& command, view_options& view) {
  command.add_flag("--flat", view.flat, "One row a name, sorted by self time");
  command.add_flag("--all", view.all, "Show every row and column, and whole names");
  command
      .add_option_function<std::string>(
          "--depth", [&view](std::string const& text) { view.depth = parse_depth(text); },
          "Show only so many levels of ranges")
      ->type_name("N");
}

void add_summary_options(CLI::App& command, view_options& view) {
  add_view_options(command, view);
  command
      .add_option_function<std::string>(
          "--by", [&view](std::string const& text) { view.by = parse_split(text); },
          "Split each range's time by rank, thread or category")
      ->type_name("WHAT");
  command.add_option("--under", view.under, "Show only this range and those inside it")
      ->type_name("RANGE")
      ->check([](std::string const& name) { return name.empty() ? "is empty" : ""; });
}

CLI::Option* add_file_option(CLI::App& command, char const* flag, std::string& path,
                             char const* help) {
  auto const not_empty = [](std::string const& name) { return name.empty() ? "is empty" : ""; };
  return command.add_option(flag, path, help)->type_name("PATH")->check(not_empty);
}

double parse_percent(std::string const& text) {
  char* end = nullptr;
  double const percent = std::strtod(text.c_str(), &end);
  if (end == text.c_str() || std::string_view{end}.find_first_not_of(" %") != std::string::npos ||
      !std::isfinite(percent) || percent < 0) {
    throw CLI::ValidationError{"--fail-above", "'" + text + "' is not a percentage, such as 2.5"};
  }
  return percent;
}

void add_note(std::map<std::string, std::string>& notes, std::string const& text) {
  std::size_t const equals = text.find('=');
  std::string const key = CLI::detail::trim_copy(text.substr(0, equals));
  if (equals == std::string::npos || key.empty()) {
    throw CLI::ValidationError{"--note", "'" + text + "' is not KEY=VALUE"};
  }
  notes[key] = CLI::detail::trim_copy(text.substr(equals + 1));
}

int dispatch(int argc, char** argv) {
  constexpr char const* csv_help = "Write a table that starts with the columns of nsys's nvtx_sum";
  constexpr char const* html_help = "Write a report that opens in a browser, as one file";
  constexpr char const* folded_help =
      "Write the sampled call stacks, for speedscope or flamegraph.pl";
  CLI::App app{"Profiles any program that has NVTX ranges.", "x3d2-prof"};
  app.set_version_flag("--version", "x3d2-prof " X3D2_PROF_VERSION);
  app.require_subcommand(0, 1);

  run_options to_run;
  auto& run_command = *app.add_subcommand("run", "Run a program and print its summary");
  add_file_option(run_command, "-o,--output", to_run.output, "Store the profile, as JSON");
  add_file_option(run_command, "--csv", to_run.csv, csv_help);
  add_file_option(run_command, "--html", to_run.html, html_help);
  add_file_option(run_command, "--trace", to_run.trace, "Write a timeline for ui.perfetto.dev");
  add_file_option(run_command, "--live-dir", to_run.live_parent, "Keep the live files in there");
  run_command
      .add_option_function<std::string>(
          "--note", [&](std::string const& text) { add_note(to_run.notes, text); },
          "Store a fact with the profile, such as the commit; may be repeated")
      ->type_name("KEY=VALUE")
      ->trigger_on_parse();
  add_summary_options(run_command, to_run.view);
  run_command.add_flag("--mpi", to_run.mpi, "Time MPI calls, to tell waiting from work");
  auto* const sample =
      run_command.add_flag("--sample", to_run.sample,
                           "Take CPU samples, to find the hot functions, their lines and callers");
  add_file_option(run_command, "--folded", to_run.folded, folded_help)->needs(sample);
  run_command.add_flag("--no-gpu", to_run.no_gpu, "Leave CUPTI alone, and measure no GPU time");
  run_command.prefix_command();
  run_command.footer(
      "The program and its arguments come last, after --.\n"
      "Output names take %r (rank), %j (job), %h (host) and %p (process id).");

  report_options to_report;
  auto& report_command = *app.add_subcommand("report", "Print a profile, or those of a job");
  report_command
      .add_option("PROFILE", to_report.profiles,
                  "Profiles, live folders, or reports of Nsight Systems")
      ->required();
  add_file_option(report_command, "--csv", to_report.csv, csv_help);
  add_file_option(report_command, "--html", to_report.html, html_help);
  add_file_option(report_command, "--folded", to_report.folded, folded_help);
  add_summary_options(report_command, to_report.view);

  merge_options to_merge;
  auto& merge_command = *app.add_subcommand("merge", "Join the profiles or timelines of a job");
  merge_command.add_option("FILE", to_merge.files, "The ranks' profiles or timelines")->required();
  add_file_option(merge_command, "-o,--output", to_merge.output, "The joined file")->required();

  diff_options to_diff;
  auto& diff_command = *app.add_subcommand("diff", "Set two profiles, or two jobs, side by side");
  std::string old_profile, new_profile;
  auto* const lone_old = diff_command.add_option("OLD", old_profile, "The profile to compare with");
  auto* const lone_new = diff_command.add_option("NEW", new_profile, "The profile to judge");
  auto* const all_old =
      diff_command.add_option("--old", to_diff.old_profiles, "Instead of OLD: ranks, and repeats");
  auto* const all_new = diff_command.add_option("--new", to_diff.new_profiles, "Instead of NEW");
  lone_old->needs(lone_new)->excludes(all_old, all_new);
  all_old->type_name("PROFILE")->needs(all_new);
  all_new->type_name("PROFILE")->needs(all_old);
  diff_command
      .add_option_function<std::string>(
          "--fail-above",
          [&](std::string const& text) { to_diff.fail_above_percent = parse_percent(text); },
          "Exit with 1 if a range or the run is slower by more than this")
      ->type_name("PERCENT");
  diff_command.add_flag("--fail-on-missing", to_diff.fail_on_missing,
                        "Exit with 1 if a range of the old side is gone");
  add_file_option(diff_command, "--html", to_diff.html, html_help);
  add_view_options(diff_command, to_diff.view);

  char** const end = argv + argc;
  char** const dashes =
      argc > 1 && argv[1] == std::string{"run"} ? std::find(argv, end, std::string{"--"}) : end;
  try {
    app.parse(static_cast<int>(dashes - argv), argv);
  } catch (CLI::Success const& request) {
    return app.exit(request);
  } catch (CLI::ParseError const& error) {
    throw std::runtime_error{error.what() + std::string{" (see --help)"}};
  }
  if (report_command) return report(to_report);
  if (merge_command) return merge(to_merge);
  if (diff_command) {
    if (!*lone_old && !*all_old)
      throw std::runtime_error{"diff needs OLD and NEW, or --old and --new"};
    if (*lone_old) to_diff.old_profiles = {old_profile};
    if (*lone_new) to_diff.new_profiles = {new_profile};
    return diff(to_diff);
  }
  if (!run_command) throw std::runtime_error{"choose run, report, merge or diff (see --help)"};
  to_run.command = run_command.remaining();
  if (!to_run.command.empty() && to_run.command[0][0] == '-') {
    throw std::runtime_error{"unknown option " + to_run.command[0] + " (see --help)"};
  }
  if (dashes != end) {
    to_run.command.insert(to_run.command.end(), dashes + to_run.command.empty(), end);
  }
  if (to_run.command.empty()) throw std::runtime_error{"name a program: x3d2-prof run -- PROGRAM"};
  return run(to_run);
}

}  // namespace
}  // namespace x3d2::prof

int main(int argc, char** argv) {
  namespace prof = x3d2::prof;
  try {
    return prof::dispatch(argc, argv);
  } catch (prof::launch_error const& error) {
    prof::print_error(error.what());
    return error.status;
  } catch (std::exception const& error) {
    prof::print_error(prof::cause_of(error));
    return prof::error_status;
  }
}
