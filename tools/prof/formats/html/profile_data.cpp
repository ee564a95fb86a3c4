// The report of one run or job.
#include <algorithm>
#include <set>

#include "formats/html/document.hpp"
#include "formats/html/sample_data.hpp"
#include "formats/html/spread_data.hpp"
#include "formats/html/stack_data.hpp"
#include "formats/names.hpp"
#include "formats/numbers.hpp"
#include "model/rate.hpp"
#include "model/stacks.hpp"

namespace x3d2::prof {
namespace html {
namespace {

constexpr std::size_t functions_listed = 20;
constexpr std::size_t most_kernels_in_range = 8;
constexpr std::size_t most_categories_in_range = 8;

void write_payload(json_writer& out, row_tree::row const& row) {
  values const& seen = row.measured.payload;
  if (seen.count == 0) return;
  if (auto const speed = rate_of(row)) {
    out.key("rate").open('{').key("value").real(speed->per_second);
    out.key("text")
        .string(rate_text(*speed))
        .key("on_gpu")
        .boolean(speed->over_gpu_time)
        .close('}');
  }
  unit const of = is_gpu_work(row.of) ? unit::bytes : row.measured.units.common();
  if (of != unit::none) out.key("unit").string(of == unit::bytes ? "B" : "FLOP");
  out.key("payload").open('{').key("sum").real(seen.sum).key("last").real(seen.last);
  out.key("min").real(seen.min).key("max").real(seen.max);
  out.key("mean").real(seen.sum * ratio(1, seen.count)).close('}');
}

void write_course(json_writer& out, course const& over_time) {
  if (over_time.size() < 2) return;
  out.key("course").open('[');
  std::uint64_t middle_ns = over_time.begin_ns() + over_time.slice_ns() / 2;
  for (course_slice const& slice : over_time) {
    if (slice.calls != 0) {
      out.open('[').natural(middle_ns).natural(slice.total_ns / slice.calls);
      out.natural(slice.calls).close(']');
    }
    middle_ns += over_time.slice_ns();
  }
  out.close(']');
}

void write_statistics(json_writer& out, row_tree::row const& row) {
  statistics const& of = row.measured;
  write_figure(out, "count", of.count);
  write_figure(out, "open", of.open);
  write_payload(out, row);
  write_course(out, of.over_time);
  if (of.total_ns == 0) return;
  write_figure(out, "total", of.inclusive_ns());
  write_figure(out, "mean", of.mean_ns());
  write_figure(out, "min", of.least_ns());
  write_figure(out, "max", of.max_ns);
  if (of.durations.count() == 0) return;
  write_figure(out, "median", of.median_ns());
  write_figure(out, "p99", of.p99_ns());
  write_histograms(out, {&of.durations});
}

/// For each row of `shown`, which is `tree` or `tree` flattened, with its inner ranges.
std::vector<launched_work> launched_inside(row_tree const& tree, row_tree shown, bool by_name) {
  std::vector<launched_work> sums(shown.rows.size());
  for (std::size_t index = 0; index < tree.rows.size(); ++index) {
    if (tree.rows[index].launched.items.empty()) continue;
    std::set<std::size_t> around;
    for (std::size_t outer = index; outer != row_tree::root; outer = tree.rows[outer].parent) {
      auto const& row = tree.rows[outer];
      around.insert(by_name ? shown.find_or_add(row_tree::root, row.of, row.id) : outer);
    }
    for (std::size_t const place : around) sums[place].add(tree.rows[index].launched);
  }
  return sums;
}

void write_kernels(json_writer& out, launched_work const& launched) {
  if (launched.items.empty()) return;
  std::vector<std::pair<launched_work::item, launched_work::amount>> longest(
      std::min(launched.items.size(), most_kernels_in_range));
  std::partial_sort_copy(launched.items.begin(), launched.items.end(), longest.begin(),
                         longest.end(), [](auto const& left, auto const& right) {
                           return left.second.total_ns > right.second.total_ns;
                         });
  out.key("kernels").open('[');
  for (auto const& [which, amount] : longest) {
    out.open('{').key("name").string(kernel_name(which.name));
    if (which.other_threads) out.key("other_threads").boolean(true);
    out.key("count").natural(amount.count).key("ns").natural(amount.total_ns).close('}');
  }
  out.close(']');
}

void write_categories(json_writer& out, statistics const& of) {
  if (of.categories.empty()) return;
  std::vector<std::pair<category, category_share>> longest(
      std::min(of.categories.size(), most_categories_in_range));
  std::partial_sort_copy(of.categories.begin(), of.categories.end(), longest.begin(), longest.end(),
                         [](auto const& left, auto const& right) {
                           return left.second.total_ns > right.second.total_ns;
                         });
  out.key("categories").open('[');
  for (auto const& [which, share] : longest) {
    out.open('{').key("name").string(category_text(which));
    out.key("count").natural(share.count).key("ns").natural(share.total_ns).close('}');
  }
  out.close(']');
}

void write_range(json_writer& out, row_tree::row const& row, time_split const& split) {
  statistics const& of = row.measured;
  write_statistics(out, row);
  write_categories(out, of);
  write_figure(out, "work", split.work_ns);
  write_figure(out, "mpi", split.mpi_ns);
  write_figure(out, "gpu_wait", split.waiting_ns - split.mpi_ns);
  write_figure(out, "gpu", of.gpu.total_ns());
  write_figure(out, "other_gpu", of.gpu.other_threads_ns);
  write_figure(out, "gpu_idle", of.gpu.idle_ns);
  write_figure(out, "gpu_memory", of.gpu.peak_bytes);
}

void write_paths(json_writer& out, profile const& measured, cpu_samples const& sampled) {
  row_tree const& tree = measured.tree;
  auto splits = time_splitter{tree}.of_all();
  auto own = own_times_of(tree);
  samples_by_row const samples{sampled, tree, false};
  auto const launched = launched_inside(tree, tree, false);
  chosen_rows const rows{tree, is_range};
  rows.write(out, "paths", [&](std::size_t index) {
    write_range(out, tree.rows[index], splits[index]);
    write_kernels(out, launched[index]);
    samples.write(out, index);
    out.key("own").open('{');
    for (auto const& [key, part] : own_measures) write_figure(out, key, own[index].*part);
    out.close('}');
  });
  write_spreads(out, measured, rows);
}

void write_names(json_writer& out, profile const& measured, cpu_samples const& sampled) {
  row_tree const flat = measured.tree.flattened();
  auto splits = time_splitter{measured.tree, flat}.of_all();
  samples_by_row const samples{sampled, flat, true};
  auto const launched = launched_inside(measured.tree, flat, true);
  chosen_rows{flat, is_range}.write(out, "names", [&](std::size_t index) {
    write_range(out, flat.rows[index], splits[index]);
    write_kernels(out, launched[index]);
    samples.write(out, index);
  });
}

// Where MPI's calls are the only ranges, all the work lies between them.
std::uint64_t time_outside_ranges(profile const& measured) {
  auto const& rows = measured.tree.rows;
  bool const has_own_ranges = std::any_of(rows.begin(), rows.end(), [](auto const& row) {
    return row.of == kind::push_pop && row.parent == row_tree::root && !is_mpi_call(row.id);
  });
  return has_own_ranges ? 0 : measured.main_thread.outside_ranges_ns;
}

void write_others(json_writer& out, row_tree const& tree) {
  auto const write_all = [&](char const* key, bool (*wanted)(kind)) {
    chosen_rows{tree, wanted}.write(
        out, key, [&](std::size_t index) { write_statistics(out, tree.rows[index]); });
  };
  write_all("gpu_work", is_gpu_work);
  write_all("marks", [](kind of) { return of == kind::mark; });
  write_all("counters", [](kind of) { return of == kind::counter; });
}

}  // namespace
}  // namespace html

std::string to_html(profile const& measured, report_prose const& prose) {
  return html::document(prose, [&](json_writer& out) {
    out.key("view").string("profile").key("host").string(measured.run.host);
    if (auto const start = measured.run.start_unix_ns) out.key("start_unix_ns").integer(*start);
    out.key("profiled").natural(measured.profiled_ns());
    html::write_figure(out, "gpu_busy", measured.gpu.busy_ns);
    html::write_figure(out, "gpu_idle", measured.gpu.idle_ns);
    html::write_figure(out, "outside_ranges", html::time_outside_ranges(measured));
    cpu_samples const sampled = with_waiting_apart(measured.samples);
    html::write_paths(out, measured, sampled);
    html::write_names(out, measured, sampled);
    html::write_others(out, measured.tree);
    html::write_hot_code(out, "hot", sampled.in_all_ranges(), html::functions_listed);
    html::write_stacks(out, measured.samples);
  });
}

}  // namespace x3d2::prof
