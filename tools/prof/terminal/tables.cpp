#include "terminal/tables.hpp"

#include <algorithm>

#include "formats/names.hpp"
#include "formats/numbers.hpp"
#include "model/rate.hpp"
#include "model/work.hpp"
#include "terminal/category_table.hpp"

namespace x3d2::prof {
namespace {

constexpr int spare = table::after_long_names;

std::string source_text(row_tree::row const& row) {
  if (row.file.empty()) return "";
  return formatted("{}:{}", row.file.substr(row.file.rfind('/') + 1), row.line);
}

std::string payload_text(statistics const& of) {
  if (of.payload.count == 0) return "";
  unit const common = of.units.common();
  return value_text(of.payload.sum) + (common == unit::bytes   ? " bytes"
                                       : common == unit::flops ? " flops"
                                                               : "");
}

std::string mean_message_cell(row_tree::row const& row) {
  values const& sizes = row.measured.payload;
  double const mean = sizes.sum * ratio(1, sizes.count);
  bool const is_known = is_mpi_call(row.id) && sizes.count != 0 && mean >= 0 && mean < 0x1p63;
  return is_known ? bytes_text(static_cast<std::uint64_t>(std::llround(mean))) : "";
}

std::string rate_cell(row_tree::row const& row) {
  auto const found = rate_of(row);
  if (!found) return "";
  return rate_text(*found) + (is_gpu_work(row.of) ? "" : found->over_gpu_time ? " GPU " : " host");
}

std::string time_or_dash(std::uint64_t ns) { return ns == 0 ? "-" : duration_text(ns); }

template <class Predicate>
listing list_where(row_tree const& tree, Predicate wanted, std::uint64_t statistics::*weight,
                   std::size_t most) {
  auto const weigh = [&](std::size_t index) -> std::optional<double> {
    auto const& row = tree.rows[index];
    if (!wanted(row) || row.measured.count == 0) return {};
    return static_cast<double>(row.measured.*weight);
  };
  return {tree, weigh, most};
}

void add_ranges(page& out, row_tree const& tree, std::uint64_t profiled_ns,
                view_options const& view, std::size_t most) {
  table shown{{{"Range"},
               {"Calls"},
               {"Open", false, 1},
               {"Total"},
               {"Self", false, view.flat ? table::essential : 7},
               {"GPU", false, 2},
               {"Other threads", false, 5},
               {"GPU wait", false, 6},
               {"GPU idle", false, 4},
               {"GPU memory", false, 8},
               {"Share"},
               {"", true, spare + 3},
               {"Mean", false, spare},
               {"Median", false, spare + 5},
               {"P99", false, spare + 6},
               {"Max", false, spare + 4},
               {"Payload", false, spare + 1},
               {"Message", false, 3},
               {"Rate", false, 3},
               {"Source", true, spare + 2}},
              {}};
  listing const ranges = list_ranges(tree, view, most);
  bool above_whole = false, any_other_threads = false;
  for (auto const& [index, name] : ranges.entries) {
    auto const& row = tree.rows[index];
    statistics const& of = row.measured;
    bool const nests = row.of == kind::push_pop;
    double const share = ratio(view.flat && nests ? of.self_ns : of.inclusive_ns(), profiled_ns);
    above_whole |= share > 1.001;
    any_other_threads |= of.gpu.other_threads_ns != 0;
    shown.rows.push_back({name,
                          count_text(of.count),
                          of.open == 0 ? "" : count_text(of.open),
                          duration_text(of.inclusive_ns()),
                          nests ? duration_text(of.self_ns) : "-",
                          time_or_dash(of.gpu.total_ns()),
                          time_or_dash(of.gpu.other_threads_ns),
                          time_or_dash(of.gpu.wait_ns),
                          time_or_dash(of.gpu.idle_ns),
                          of.gpu.peak_bytes == 0 ? "-" : bytes_text(of.gpu.peak_bytes),
                          percent_text(share),
                          out.bar(share),
                          duration_text(of.mean_ns()),
                          duration_text(of.median_ns()),
                          duration_text(of.p99_ns()),
                          duration_text(of.max_ns),
                          payload_text(of),
                          mean_message_cell(row),
                          rate_cell(row),
                          source_text(row)});
  }
  ranges.show(out, std::move(shown), "range");
  if (above_whole) {
    out.paragraph("A share passes 100% where threads or processes ran side by side.");
  }
  if (any_other_threads) {
    out.paragraph("Other threads: GPU time that threads with no range launched meanwhile.");
  }
}

void add_gpu_work(page& out, row_tree const& tree, gpu_use const& use) {
  std::uint64_t all_ns = 0;
  for (auto const& row : tree.rows) all_ns += is_gpu_work(row.of) ? row.measured.total_ns : 0;
  listing const work = list_where(
      tree, [](auto const& row) { return is_gpu_work(row.of); }, &statistics::total_ns,
      out.row_limit(6));
  table shown{{{"GPU work"},
               {"Calls"},
               {"Total"},
               {"Share"},
               {"", true, spare + 2},
               {"Mean", false, spare},
               {"Max", false, spare + 3},
               {"Bytes", false, spare + 4},
               {"Rate", false, spare + 1}},
              {}};
  for (auto const& [index, name] : work.entries) {
    statistics const& of = tree.rows[index].measured;
    double const share = ratio(of.total_ns, all_ns);
    shown.rows.push_back(
        {name, count_text(of.count), duration_text(of.total_ns), percent_text(share),
         out.bar(share), duration_text(of.mean_ns()), duration_text(of.max_ns),
         of.payload.count == 0 ? "" : value_text(of.payload.sum), rate_cell(tree.rows[index])});
  }
  work.show(out, std::move(shown));
  if (use.busy_ns == 0) return;
  out.line(formatted("The GPU was busy for {}, and idle in between for {} ({}).",
                     duration_text(use.busy_ns), duration_text(use.idle_ns),
                     percent_text(ratio(use.idle_ns, use.busy_ns + use.idle_ns))));
  out.line(formatted("{} ({}) of the GPU's work was launched in no range.",
                     duration_text(use.outside_ranges_ns),
                     percent_text(ratio(use.outside_ranges_ns, all_ns))));
}

void add_instants(page& out, row_tree const& tree, kind of) {
  listing const instants = list_where(
      tree, [&](auto const& row) { return row.of == of; }, &statistics::count, out.row_limit(4));
  if (instants.entries.empty() || !out.has_room_for(of == kind::mark ? "marks" : "counters"))
    return;
  table shown{{{of == kind::mark ? "Mark" : "Counter"},
               {"Count"},
               {"Last"},
               {"Min", false, 2},
               {"Mean", false, 4},
               {"Max", false, 3},
               {"Total", false, 1},
               {"Source", true, spare}},
              {}};
  for (auto const& [index, name] : instants.entries) {
    auto const& row = tree.rows[index];
    values const& seen = row.measured.payload;
    auto const cell = [&](double value) { return seen.count == 0 ? "" : value_text(value); };
    shown.rows.push_back({name, count_text(row.measured.count), cell(seen.last), cell(seen.min),
                          cell(seen.sum * ratio(1, seen.count)), cell(seen.max),
                          of == kind::mark ? payload_text(row.measured) : "", source_text(row)});
  }
  instants.show(out, std::move(shown));
}

}  // namespace

// A range that only launches kernels must not be the one that is left out.
listing list_ranges(row_tree const& tree, view_options const& view, std::size_t most,
                    listing::weigher const& own_weight) {
  auto const weigh = [&](std::size_t index) -> std::optional<double> {
    statistics const& of = tree.rows[index].measured;
    if (!is_range(tree.rows[index].of) || of.count == 0) return {};
    std::uint64_t const gpu_ns = of.gpu.total_ns() + of.gpu.other_threads_ns;
    return static_cast<double>(view.flat ? of.self_ns : std::max(of.total_ns, gpu_ns));
  };
  if (own_weight) return {tree, weigh, most, view.depth, own_weight};
  auto const weigh_own = [&](std::size_t index) {
    return std::optional{static_cast<double>(tree.rows[index].measured.self_ns)};
  };
  return {tree, weigh, most, view.depth, view.flat ? listing::weigher{} : weigh_own};
}

void add_tables(page& out, profile const& shown, view_options const& view,
                std::size_t most_ranges) {
  add_ranges(out, shown.tree, shown.profiled_ns(), view, most_ranges);
  add_category_table(out, shown);
  add_gpu_work(out, shown.tree, shown.gpu);
  add_instants(out, shown.tree, kind::mark);
  add_instants(out, shown.tree, kind::counter);
}

}  // namespace x3d2::prof
