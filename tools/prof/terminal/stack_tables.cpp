#include "terminal/stack_tables.hpp"

#include <algorithm>
#include <cmath>

#include "formats/numbers.hpp"
#include "formats/stack_text.hpp"
#include "model/function_changes.hpp"
#include "model/stacks.hpp"

namespace x3d2::prof {
namespace {

std::string called_text(called_function const& called) {
  if (called.doing == activity::work) return function_text(called.function);
  return function_text(called.function) + " (waiting)";
}

// The nearest caller, and the rest of the chain.
std::pair<std::string, std::string> chain_text(called_function::chain const& chain,
                                               activity doing) {
  std::vector<std::string> names(chain.callers.size());
  std::transform(chain.callers.begin(), chain.callers.end(), names.begin(), function_text);
  if (chain.cut_short) names.emplace_back(cut_short_text);
  if (names.empty())
    return {doing == activity::openmp_wait ? "(idle worker)" : "(start of the thread)", ""};
  return {names[0], joined({names.begin() + 1, names.end()}, " < ")};
}

void add_parts(table& shown, page const& out, std::string name, ns_by_part const& parts,
               std::uint64_t most_work_ns) {
  std::map<sampled_function, std::uint64_t> by_function;
  for (auto const& [part, ns] : parts) {
    if (part.function) by_function[*part.function] += ns;
  }
  auto const hottest = std::max_element(
      by_function.begin(), by_function.end(),
      [](auto const& left, auto const& right) { return left.second < right.second; });
  auto const time = [](std::uint64_t ns) { return ns == 0 ? "-" : duration_text(ns); };
  activity_times const times = times_of(parts);
  shown.rows.push_back(
      {std::move(name), time(times.total_ns()), time(times[activity::work]),
       out.bar(ratio(times[activity::work], most_work_ns)), time(times[activity::mpi_wait]),
       time(times[activity::openmp_wait]),
       hottest == by_function.end()
           ? ""
           : formatted("{}, {}", function_text(hottest->first), duration_text(hottest->second))});
}

}  // namespace

void add_callers(page& out, ns_by_stack const& stacks, view_options const& view) {
  constexpr std::size_t most_callers = 3, most_chains = 3;
  constexpr double least_shown_share = 0.01;
  bool const any_caller = std::any_of(stacks.begin(), stacks.end(), [](auto const& each) {
    return each.first.functions.size() > 1;
  });
  constexpr std::size_t crowded_percent = 80;  // The callers go before the functions do.
  if (!any_caller || !out.has_room_for("callers", crowded_percent)) return;
  std::uint64_t const all_ns = times_of(stacks).total_ns();
  table shown{{{"Function and its callers"}, {"CPU time"}, {"Share"}, {"Called from", true, 1}},
              {}};
  auto const add_row = [&](std::string name, std::uint64_t ns, std::string further) {
    shown.rows.push_back(
        {std::move(name), duration_text(ns), percent_text(ratio(ns, all_ns)), std::move(further)});
  };
  auto const is_shown = [&](std::size_t place, std::size_t most, std::uint64_t ns) {
    return view.all || (place < most && ratio(ns, all_ns) >= least_shown_share);
  };
  std::vector<called_function> const all = callers_in(stacks, most_callers);
  for (bool const works : {true, false}) {
    std::size_t listed = 0;
    for (called_function const& called : all) {
      if ((called.doing == activity::work) != works) continue;
      if (!is_shown(listed++, out.row_limit(works ? 5 : 3), called.ns)) break;
      add_row(called_text(called), called.ns, "");
      for (std::size_t place = 0; place < called.chains.size(); ++place) {
        called_function::chain const& chain = called.chains[place];
        if (place != 0 && !is_shown(place, most_chains, chain.ns)) break;
        auto const [nearest, further] = chain_text(chain, called.doing);
        add_row("  " + nearest, chain.ns, further);
      }
    }
  }
  out.add(std::move(shown));
}

bool can_split(cpu_samples const& samples, split_by by) {
  return std::any_of(samples.threads.begin(), samples.threads.end(), [&](auto const& each) {
    return by == split_by::thread || (by == split_by::rank && each.first.rank);
  });
}

void add_split_samples(page& out, cpu_samples const& samples, view_options const& view) {
  bool const by_rank = view.by == split_by::rank;
  std::map<sampled_thread, ns_by_part> joined_parts;
  for (auto const& [thread, parts] : samples.threads) {
    ns_by_part& sums = joined_parts[by_rank ? sampled_thread{thread.rank} : thread];
    for (auto const& [part, ns] : parts) sums[part] += ns;
  }
  std::vector<std::pair<std::uint64_t, sampled_thread>> listed;
  std::uint64_t most_work_ns = 0;
  for (auto const& [thread, parts] : joined_parts) {
    listed.emplace_back(times_of(parts)[activity::work], thread);
    most_work_ns = std::max(most_work_ns, listed.back().first);
  }
  std::size_t const most = out.row_limit(9);
  std::size_t const hidden = listed.size() > most + 1 ? listed.size() - most : 0;
  if (hidden != 0) std::sort(listed.rbegin(), listed.rend());

  table shown{{{by_rank ? "Samples by rank" : "Samples by thread"},
               {"CPU time"},
               {"Work"},
               {"", true, table::after_long_names},
               {"MPI wait"},
               {"OpenMP wait"},
               {"Hottest function", true, 1}},
              {}};
  for (std::size_t place = 0; place < listed.size(); ++place) {
    if (hidden != 0 && place == most - most / 3) {
      shown.rows.emplace_back(1, formatted("({} more)", count_text(hidden)))
          .resize(shown.columns.size());
      place += hidden;
      if (place == listed.size()) break;
    }
    sampled_thread const& thread = listed[place].second;
    add_parts(shown, out,
              !by_rank      ? thread_text(thread)
              : thread.rank ? formatted("rank {}", *thread.rank)
                            : "(no rank)",
              joined_parts[thread], most_work_ns);
  }
  out.add(std::move(shown));
  if (hidden != 0) out.line("Those with the most and the least work are shown; --all shows all.");
}

void add_changed_functions(page& out, std::vector<profile> const& before,
                           std::vector<profile> const& after) {
  auto const changed = changed_functions(before, after);
  if (!changed) return;
  if (changed->empty()) {
    out.gap();
    return out.line("No function's CPU time changed by more than the samples can tell.");
  }
  table shown{{{"Changed function"}, {"Old CPU time"}, {"New CPU time"}, {"Change"}}, {}};
  std::size_t const listed = std::min(changed->size(), out.row_limit(10));
  for (std::size_t place = 0; place < listed; ++place) {
    function_change const& each = (*changed)[place];
    auto const time = [](repeats const& of) {
      return of.most() == 0 ? "none" : duration_text(of.median());
    };
    shown.rows.push_back(
        {function_text(each.function), time(each.own_ns.before), time(each.own_ns.after),
         (each.growth_ns() < 0 ? "-" : "+") + duration_text(std::abs(each.growth_ns()))});
  }
  out.add(std::move(shown));
  if (listed < changed->size()) out.line("Smaller changes are not shown; --all shows them.");
}

}  // namespace x3d2::prof
