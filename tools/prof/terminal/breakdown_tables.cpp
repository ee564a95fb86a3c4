#include "terminal/breakdown_tables.hpp"

#include <algorithm>

#include "formats/names.hpp"
#include "formats/numbers.hpp"
#include "model/breakdown.hpp"
#include "model/work.hpp"
#include "terminal/listing.hpp"

namespace x3d2::prof {
namespace {

struct wording {
  breakdown (*split)(profile const&);
  char const *title, *range_title, *plural, *if_none;
};

wording wording_of(split_by by) {
  switch (by) {
    case split_by::rank:
      return {by_rank, "Rank", "Range and rank", "ranks",
              "There are no ranks to compare. Name the profiles of all the ranks of a job."};
    case split_by::thread:
      return {by_thread, "Thread", "Range and thread", "threads",
              "There are no threads to compare. One thread of the run or of each rank had all the "
              "ranges, or the profile is from release 1.0."};
    default:
      return {by_category, "Category", "Range and category", "categories",
              "No range has a category. nvtx::category{2, \"steel\"} gives it one."};
  }
}

std::string text_of(breakdown::of_rank const& part) {
  return formatted("rank {}{}", part.rank, part.host.empty() ? "" : " (" + part.host + ")");
}

std::string text_of(thread_id const& part) {
  if (part.thread == 0) return "(all other threads)";
  return formatted("{}{}{}", part.rank ? formatted("rank {}, ", *part.rank) : "", part.thread,
                   part.name.empty() ? "" : " (" + part.name + ")");
}

std::string text_of(breakdown::of_category const& part) {
  return label_text({part.domain, category_text(part.which)});
}

// MPI calls have no work, and categories only a total.
double weight_of(breakdown::share const& one) {
  return static_cast<double>(one.work_ns != 0 ? one.work_ns : one.total_ns);
}

double most_of(std::vector<breakdown::share> const& shares) {
  double most = 0;
  for (breakdown::share const& each : shares) most = std::max(most, weight_of(each));
  return most;
}

class share_table {
 public:
  share_table(page& out, breakdown const& split, std::string title, double longest_bar)
      : out_{out}, split_{split}, longest_bar_{longest_bar} {
    shown.columns = {{std::move(title)}, {"Calls"},   {"Total"},         {"Work"},
                     {"", true, 3},      {"Waiting"}, {"GPU", false, 1}, {"Mean", false, 2}};
  }

  /// Of more than `most`, the heaviest and the lightest. Returns whether any were left out.
  bool add(std::vector<breakdown::share> shares, std::size_t most, std::string const& indent) {
    std::size_t const hidden = shares.size() - 1 > most ? shares.size() - most : 0;
    if (hidden != 0) {
      std::stable_sort(shares.begin(), shares.end(), [](auto const& left, auto const& right) {
        return weight_of(left) > weight_of(right);
      });
    }
    for (std::size_t place = 0; place < shares.size(); ++place) {
      if (hidden != 0 && place == most - most / 3) {
        add_heading(indent + formatted("({} more)", count_text(hidden)));
        place += hidden;
      }
      add_row(shares[place], indent);
    }
    return hidden != 0;
  }

  void add_heading(std::string const& text) {
    shown.rows.emplace_back(1, text).resize(shown.columns.size());
  }

  table shown;

 private:
  void add_row(breakdown::share const& one, std::string const& indent) {
    auto const time = [](std::uint64_t ns) { return ns == 0 ? "-" : duration_text(ns); };
    auto const name = std::visit([](auto& part) { return text_of(part); }, split_.parts[one.part]);
    bool const only_waits = one.work_ns == 0 && one.waiting_ns != 0;
    shown.rows.push_back({indent + name, one.calls == 0 ? "" : count_text(one.calls),
                          time(one.total_ns), time(one.work_ns),
                          only_waits ? "" : out_.bar(weight_of(one) / std::max(longest_bar_, 1.0)),
                          time(one.waiting_ns), time(one.gpu_ns),
                          one.calls == 0 ? "" : duration_text(ratio(one.total_ns, one.calls))});
  }

  page& out_;
  breakdown const& split_;
  double longest_bar_;
};

void add_split(page& out, breakdown const& split, profile const& shown, view_options const& view) {
  wording const words = wording_of(view.by);
  share_table sums{out, split, words.title, most_of(split.sums)};
  bool abridged = sums.add(split.sums, out.row_limit(9), "");
  out.add(std::move(sums.shown));

  auto const weigh = [&](std::size_t row) -> std::optional<double> {
    if (split.by_range[row].empty()) return {};
    // Calls that only wait come after all the work that they wait for.
    double const most = most_of(split.by_range[row]);
    return is_mpi_call(split.names.rows[row].id) ? -1 / (1 + most) : most;
  };
  std::size_t const most_parts = out.row_limit(7);
  std::size_t const rows_each = 1 + std::min(split.parts.size() - 1, most_parts) + 1;
  listing const ranges{split.names, weigh, std::max<std::size_t>(out.row_limit(36) / rows_each, 1),
                       view.depth};
  share_table each{out, split, words.range_title,
                   ranges.entries.empty() ? 0 : most_of(split.by_range[ranges.entries[0].index])};
  for (auto const& [row, name] : ranges.entries) {
    each.add_heading(name);
    abridged |= each.add(split.by_range[row], most_parts, "  ");
  }
  ranges.show(out, std::move(each.shown), "range");

  if (abridged) {
    out.line(formatted("The {} with the most and the least are shown; --all shows the others.",
                       words.plural));
  }
  if (view.by != split_by::category) {
    out.line("Work is a range's own time, with any sleep, less its waiting for MPI or the GPU.");
  }
  if (view.by != split_by::thread) return;
  if (!view.under.empty()) out.line("A thread's work includes calls of the same name elsewhere.");
  if (!shown.ranks.empty())
    out.line("A rank with a profile of its own and one thread is left out.");
}

}  // namespace

bool add_breakdown(page& out, profile const& shown, view_options const& view) {
  wording const words = wording_of(view.by);
  breakdown const split = words.split(shown);
  if (split.parts.empty()) {
    out.gap();
    out.line(words.if_none);
    return false;
  }
  out.fit_to_screen([&](page& attempt) { add_split(attempt, split, shown, view); });
  return true;
}

}  // namespace x3d2::prof
