#include "formats/csv.hpp"

#include <algorithm>

#include "formats/numbers.hpp"
#include "model/work.hpp"

namespace x3d2::prof {
namespace {

// Quotes do not stop a spreadsheet from running a formula. A leading apostrophe does.
std::string text_cell(std::string_view text) {
  std::size_t const first = text.find_first_not_of(' ');
  bool const formula = first != std::string::npos && text.find_first_of("=+-@\t\r\n") == first;
  std::string cell = formula ? "\"'" : "\"";
  for (char const letter : text) cell.append(letter == '"' ? 2 : 1, letter);
  return cell + '"';
}

std::string payload_cell(values const& payload) {
  if (!std::isfinite(payload.sum)) return text_cell(value_text(payload.sum));
  return payload.count == 0 ? "" : formatted("{}", payload.sum);
}

struct cell {
  char const* column;
  std::string text;
};

// Users' scripts read these columns, so new ones go last.
std::vector<cell> cells_of(row_tree::row const& row, time_split const& split,
                           std::uint64_t all_ns) {
  statistics const& of = row.measured;
  auto const whole = [](std::uint64_t number) { return std::to_string(number); };
  auto const tenths = [](double number) { return formatted("{:.1f}", number); };
  std::vector<cell> cells{
      {"Time (%)", tenths(100 * ratio(of.total_ns, all_ns))},
      {"Total Time (ns)", whole(of.total_ns)},
      {"Instances", whole(of.count)},
      {"Avg (ns)", tenths(of.mean_ns())},
      {"Med (ns)", tenths(of.median_ns())},
      {"Min (ns)", whole(of.least_ns())},
      {"Max (ns)", whole(of.max_ns)},
      {"StdDev (ns)", tenths(of.deviation_ns())},
      {"Style", row.of == kind::push_pop ? "PushPop" : "StartEnd"},
      {"Range", text_cell(row.id.domain + ':' + row.id.name)},
      {"Self Time (ns)", whole(of.self_ns)},
      {"Outermost Time (ns)", whole(of.inclusive_ns())},
      {"P99 (ns)", tenths(of.p99_ns())},
      {"Open", whole(of.open)},
  };
  for (gpu_figure const& each : gpu_figures) {
    if (each.member == &gpu_time::wait_ns) {
      cells.insert(cells.end(), {{"Payload Total", payload_cell(of.payload)},
                                 {"File", row.file.empty() ? "" : text_cell(row.file)},
                                 {"Line", row.file.empty() ? "" : whole(row.line)},
                                 {"MPI Time (ns)", whole(split.in_mpi_calls_ns)}});
    }
    if (each.column) cells.push_back({each.column, whole(of.gpu.*each.member)});
  }
  return cells;
}

}  // namespace

std::string to_csv(row_tree const& tree) {
  row_tree const flat = tree.flattened();
  std::vector<row_tree::row const*> ranges;
  std::uint64_t all_ns = 0;
  for (auto const& row : flat.rows) {
    if (!is_range(row.of) || row.measured.count == 0) continue;
    ranges.push_back(&row);
    all_ns += row.measured.total_ns;
  }
  std::stable_sort(ranges.begin(), ranges.end(), [](auto const* left, auto const* right) {
    return left->measured.total_ns > right->measured.total_ns;
  });

  std::string text;
  for (auto const& each : cells_of({}, {}, 0)) (text += each.column) += ',';
  text.back() = '\n';
  auto splits = time_splitter{tree, flat}.of_all();
  for (auto const* row : ranges) {
    time_split const& split = splits[static_cast<std::size_t>(row - flat.rows.data())];
    for (auto const& each : cells_of(*row, split, all_ns)) (text += each.text) += ',';
    text.back() = '\n';
  }
  return text;
}

}  // namespace x3d2::prof
