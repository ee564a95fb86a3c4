#include "terminal/rank_table.hpp"

#include <algorithm>

#include "formats/diagnostic_text.hpp"
#include "formats/names.hpp"
#include "formats/numbers.hpp"
#include "terminal/listing.hpp"

namespace x3d2::prof {
namespace {

std::vector<std::string> cells_of(std::string const& name, row_spread const& over, bool any_waits) {
  auto const& [work, waiting] = over;
  auto const if_work = [worked = work.most_ns != 0](std::string const& text) {
    return worked ? text : "-";
  };
  auto const if_waiting = [&, waited = waiting.most_ns != 0](std::string const& text) {
    return waited ? text : any_waits ? "-" : "";
  };
  return {name,
          count_text(work.ranks),
          if_work(duration_text(work.least_ns)),
          if_work(duration_text(work.mean_ns)),
          if_work(duration_text(work.most_ns)),
          if_work(percent_text(work.imbalance())),
          if_work(formatted("rank {}", work.slowest)),
          if_waiting(duration_text(waiting.mean_ns)),
          if_waiting(duration_text(waiting.most_ns))};
}

}  // namespace

rank_table::rank_table(profile const& job, bool flat)
    : spreads_{spreads_of(
          job, flat ? time_splitter{job.tree, job.tree.flattened()} : time_splitter{job.tree})},
      outside_ranges_{spread_outside_ranges(job)} {}

void rank_table::add_to(page& out, row_tree const& tree, std::size_t depth) const {
  if (tree.rows.empty()) return;
  bool const any_waits = std::any_of(spreads_.begin(), spreads_.end(),
                                     [](auto& each) { return each.second.waiting.most_ns != 0; });

  table shown{{{"Work per rank"},
               {"Ranks", false, table::after_long_names},
               {"Least", false, 2},
               {"Mean"},
               {"Most"},
               {"Imbalance"},
               {"Slowest"},
               {"Mean wait", false, 1},
               {"Most wait", false, table::after_long_names}},
              {}};
  if (outside_ranges_.ranks != 0) {
    shown.rows.push_back(cells_of("(no range)", {outside_ranges_, {}}, any_waits));
  }
  // Rows that only wait come after all that work.
  auto const weigh = [&](std::size_t index) -> std::optional<double> {
    auto const found = spreads_.find(index);
    if (found == spreads_.end()) return {};
    auto const& [work, waiting] = found->second;
    return work.most_ns != 0 ? static_cast<double>(work.most_ns) : -1 / (1 + waiting.mean_ns);
  };
  listing const ranges{tree, weigh, out.row_limit(10), depth};
  for (auto const& [index, name] : ranges.entries) {
    auto const found = spreads_.find(index);
    shown.rows.push_back(
        cells_of(name, found == spreads_.end() ? row_spread{} : found->second, any_waits));
  }
  ranges.show(out, std::move(shown), "range");
  out.gap();
  out.line("All ranks together:");
}

void add_mpi_advice(page& out, profile const& shown) {
  bool const has_peers = shown.ranks.size() > 1 || shown.run.world_size > 1;
  if (has_mpi_calls(shown.tree) || !(shown.run.mpi || has_peers)) return;
  auto const notes = sentences_of(shown.notes);  // A stored profile has only the sentences.
  if (std::count(notes.begin(), notes.end(), sentences_of({{diagnostic::mpi_bypassed}})[0])) return;
  out.gap();
  out.paragraph(
      shown.run.mpi
          ? "No MPI call was timed. The program makes none, or its MPI is linked statically "
            "or called through dlsym, or a script cleared LD_PRELOAD."
          : "Time spent waiting for other ranks counts as work here. If the program uses MPI, "
            "`x3d2-prof run --mpi` tells the two apart and names the slowest rank.");
}

}  // namespace x3d2::prof
