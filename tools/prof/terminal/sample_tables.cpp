#include "terminal/sample_tables.hpp"

#include <algorithm>

#include "formats/diagnostic_text.hpp"
#include "formats/names.hpp"
#include "formats/numbers.hpp"
#include "model/stacks.hpp"
#include "model/work.hpp"
#include "terminal/stack_tables.hpp"

namespace x3d2::prof {
namespace {

constexpr std::size_t most_functions = 10;
constexpr std::size_t most_functions_in_range = 5;
constexpr std::size_t most_lines_in_function = 3;
constexpr double least_share = 0.01;

std::string base_name(std::string const& path) { return path.substr(path.rfind('/') + 1); }

std::string line_text(source_frame const& at) {
  return formatted("{}:{}", base_name(at.file), at.line);
}

std::string inlining_text(hot_line const& line) {
  if (line.inlined_at.line == 0) return "";
  return formatted("{}, inlined at {}", line.at.function, line_text(line.inlined_at));
}

char const* mode_text(hot_function const& function) {
  return function.system_time ? " (system time)" : "";
}

std::string range_text(sampled_range const& range) {
  return (range.path.empty() ? "(no range)" : path_text(range.path)) +
         (range.other_threads ? " (other threads)" : "");
}

class sample_table {
 public:
  sample_table(page& out, std::string title, std::uint64_t all_ns, bool shows_all)
      : out_{out},
        all_ns_{all_ns},
        shows_all_{shows_all},
        table_{{{std::move(title)},
                {"CPU time"},
                {"Share"},
                {"", true, table::after_long_names},
                {"Where", true, 1}},
               {}} {}

  /// Whether the item at a position in a list, hottest first, gets a row. The first always does.
  bool admits(std::size_t position, std::size_t most, std::uint64_t ns) {
    bool const admitted =
        shows_all_ || position == 0 || (position < most && ratio(ns, all_ns_) >= least_share);
    abridged_ |= !admitted;
    return admitted;
  }

  void add_row(std::size_t depth, std::string const& name, std::uint64_t ns, std::string where) {
    double const share = ratio(ns, all_ns_);
    weights_.push_back(ns);
    table_.rows.push_back({std::string(2 * depth, ' ') + name, duration_text(ns),
                           percent_text(share), out_.bar(share), std::move(where)});
  }

  void add_function(std::size_t depth, hot_function const& function) {
    std::string const name = function.name.empty() ? "(no symbol)" : function.name;
    add_row(depth, name + mode_text(function), function.ns, base_name(function.module));
  }

  void add_functions_and_lines(std::size_t depth, std::vector<hot_function> const& functions,
                               std::size_t most, std::size_t most_lines) {
    for (std::size_t index = 0; index < functions.size(); ++index) {
      if (!admits(index, most, functions[index].ns)) break;
      add_function(depth, functions[index]);
      auto const& lines = functions[index].lines;
      for (std::size_t line = 0; most_lines != 0 && line < lines.size(); ++line) {
        if (!admits(line, most_lines, lines[line].ns)) break;
        add_row(depth + 1, line_text(lines[line].at), lines[line].ns, inlining_text(lines[line]));
      }
    }
  }

  /// Keeps the `most` heaviest rows, which include those above them. Returns whether any are left
  /// out.
  bool show(std::size_t most) {
    for (; weights_.size() > most; abridged_ = true) {
      auto const lightest = std::prev(std::min_element(weights_.rbegin(), weights_.rend()).base());
      table_.rows.erase(table_.rows.begin() + (lightest - weights_.begin()));
      weights_.erase(lightest);
    }
    out_.add(std::move(table_));
    return abridged_;
  }

 private:
  page& out_;
  std::uint64_t all_ns_;
  bool shows_all_, abridged_ = false;
  table table_;
  std::vector<std::uint64_t> weights_;  ///< Of each row.
};

bool is_in_mpi(sampled_range const& range) {
  return std::any_of(range.path.begin(), range.path.end(), is_mpi_call);
}

// MPI spins while it waits, and its hot lines are not the user's to fix.
void add_hottest_line(page& out, cpu_samples samples, std::uint64_t all_ns) {
  std::size_t const ranges = samples.ranges.size();
  for (auto each = samples.ranges.begin(); each != samples.ranges.end();) {
    each = is_in_mpi(each->first) ? samples.ranges.erase(each) : std::next(each);
  }
  std::vector<hot_function> const functions = hot_functions(samples.in_all_ranges());
  if (functions.empty()) return;
  auto const line_ns = [](hot_function const& of) { return of.lines.empty() ? 0 : of.lines[0].ns; };
  hot_function const& holder = *std::max_element(
      functions.begin(), functions.end(),
      [&](auto const& left, auto const& right) { return line_ns(left) < line_ns(right); });
  if (ratio(line_ns(holder), all_ns) < least_share) return;
  hot_line const& line = holder.lines[0];
  out.line(
      formatted("Hottest line: {} in {}{}, with {} of the samples.{}", line_text(line.at),
                line.inlined_at.line == 0 ? line.at.function : inlining_text(line),
                mode_text(holder), percent_text(ratio(line.ns, all_ns)),
                samples.ranges.size() < ranges ? " Lines inside MPI calls are passed over." : ""));
}

// An MPI call's range is all waiting, so it shows the functions that do that.
void add_ranges(sample_table& shown, cpu_samples const& samples, cpu_samples const& apart,
                std::size_t most) {
  std::vector<std::pair<std::uint64_t, sampled_range const*>> ranges;
  for (auto const& [range, times] : samples.ranges) ranges.emplace_back(total_ns(times), &range);
  std::stable_sort(ranges.begin(), ranges.end(), [](auto const& left, auto const& right) {
    return std::pair{!is_in_mpi(*left.second), left.first} >
           std::pair{!is_in_mpi(*right.second), right.first};
  });
  std::size_t listed = 0;
  for (auto const& [ns, range] : ranges) {
    if (!shown.admits(listed, most, ns)) continue;
    ++listed;
    shown.add_row(0, range_text(*range), ns, "");
    shown.add_functions_and_lines(
        1, hot_functions((is_in_mpi(*range) ? samples : apart).ranges.at(*range)),
        most_functions_in_range, most_lines_in_function);
  }
}

void add_shares(page& out, ns_by_stack const& stacks) {
  activity_times const times = times_of(stacks);
  std::uint64_t const all_ns = times.total_ns();
  std::vector<std::string> shares{percent_text(ratio(times[activity::work], all_ns)) + " work"};
  for (auto const& [doing, where] :
       {std::pair{activity::mpi_wait, "MPI"}, {activity::openmp_wait, "OpenMP"}}) {
    if (times[doing] == 0) continue;
    shares.push_back(
        formatted("{} waiting in {}", percent_text(ratio(times[doing], all_ns)), where));
  }
  if (shares.size() > 1) out.line("CPU time: " + joined(shares, ", ") + '.');
}

void note_cut_stacks(page& out, ns_by_stack const& stacks, std::uint64_t all_ns) {
  std::uint64_t cut_ns = 0;
  for (auto const& [stack, ns] : stacks) cut_ns += stack.cut_short ? ns : 0;
  if (ratio(cut_ns, all_ns) < least_share) return;
  out.line(
      formatted("{} of the stacks are cut short: they are very deep or large, are a fiber's, "
                "or pass through code that has no unwind tables.",
                percent_text(ratio(cut_ns, all_ns))));
}

// A module that one of the notes names has its cause there.
void note_missing_lines(page& out, profile const& shown, ns_by_location const& times) {
  std::string notes = joined(sentences_of(shown.notes), "\n");
  for (auto const& rank : shown.ranks) notes += joined(sentences_of(rank.notes), "\n");
  for (std::string const& module : modules_without_lines(times)) {
    if (notes.find(module + ' ') != std::string::npos) continue;
    out.paragraph(base_name(module) +
                  (is_users_module(module)
                       ? " has no source lines. To get them, compile it with -g, which does not "
                         "slow it, and do not strip it."
                       : " has no debug information, and so no source lines. To get them, install "
                         "the package of its debug symbols."));
  }
}

}  // namespace

void add_samples(page& out, profile const& shown, view_options const& view) {
  cpu_samples const& samples = shown.samples;
  if (samples.period_ns == 0) return;
  cpu_samples const apart = with_waiting_apart(samples);
  ns_by_location const all = apart.in_all_ranges();
  std::uint64_t const all_ns = total_ns(all);
  out.gap();
  out.line(formatted("CPU samples: {}, one for each {} that a thread ran.",
                     count_text(samples.count_of(all_ns)), duration_text(samples.period_ns)));
  if (all_ns == 0) return;
  std::vector<hot_function> const functions = hot_functions(all);
  ns_by_stack const stacks = stacks_of(samples);
  add_shares(out, stacks);
  add_hottest_line(out, apart, all_ns);

  bool const any_range =
      std::any_of(samples.ranges.begin(), samples.ranges.end(), [](auto const& each) {
        return !each.first.path.empty() && !is_mpi_call(each.first.path[0]);
      });
  sample_table by_function{out, "Function", all_ns, view.all};
  if (!any_range || out.has_room_for("functions")) {
    by_function.add_functions_and_lines(0, functions, most_functions,
                                        any_range ? 0 : most_lines_in_function);
  }
  sample_table by_range{out, "Range, function and line", all_ns, view.all};
  // A range is of little use here without a function and a line under it.
  if (any_range) add_ranges(by_range, samples, apart, out.row_limit(5));
  bool const abridged = by_function.show(out.row_limit(any_range ? 5 : 20));
  add_callers(out, stacks, view);
  if (by_range.show(out.row_limit(15)) || abridged)
    out.line("Smaller rows are not shown; --all shows them.");
  if (std::any_of(functions.begin(), functions.end(), [&](hot_function const& each) {
        return each.system_time && ratio(each.ns, all_ns) >= least_share;
      })) {
    out.line("System time is spent in the kernel, on the code's system calls and page faults.");
  }
  note_cut_stacks(out, samples.stacks, all_ns);
  note_missing_lines(out, shown, all);
}

}  // namespace x3d2::prof
