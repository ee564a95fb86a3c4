#include "terminal/listing.hpp"

#include <algorithm>
#include <iterator>
#include <set>

#include "formats/names.hpp"
#include "formats/numbers.hpp"
#include "terminal/fitted_name.hpp"

namespace x3d2::prof {
namespace {

std::string indented(row_tree::row const& row, std::size_t depth, bool skips_levels) {
  constexpr std::size_t deepest_indent = 12;
  std::string name(2 * std::min(depth, deepest_indent), ' ');
  if (depth > deepest_indent) name += formatted("[{}] ", depth + 1);
  if (skips_levels) name += elided_levels;
  name += row.of == kind::kernel ? kernel_name(row.id.name) : label_text(row.id);
  return row.of == kind::start_end ? name + " (start/end)" : name;
}

// A deep tree would fill a short table with outer ranges that do nothing themselves, and a
// library's threads would crowd out the main thread, whose outer ranges tell the story of the run.
void keep_heaviest(std::vector<std::size_t>& heaviest_first, std::size_t most,
                   listing::weigher const& own_weight, row_tree const& tree) {
  constexpr std::size_t most_pinned = 4;
  std::vector<std::size_t> pinned(std::min(most_pinned, most * 3 / 5));
  std::partial_sort_copy(
      heaviest_first.begin(), heaviest_first.end(), pinned.begin(), pinned.end(),
      [&](auto left, auto right) { return own_weight(left) > own_weight(right); });
  auto const is_main = [&](std::size_t index) {
    return tree.rows[index].measured.on_main_thread != 0;
  };
  if (!std::all_of(heaviest_first.begin(), heaviest_first.end(), is_main)) {
    std::vector<std::size_t> outer;
    std::copy_if(heaviest_first.begin(), heaviest_first.end(), std::back_inserter(outer),
                 [&](std::size_t index) {
                   return is_main(index) && tree.rows[index].level == 1 &&
                          std::count(pinned.begin(), pinned.end(), index) == 0;
                 });
    // If they are too many, those in a domain are likely to be a library's.
    std::stable_partition(outer.begin(), outer.end(),
                          [&](std::size_t index) { return tree.rows[index].id.domain.empty(); });
    outer.resize(std::min(outer.size(), (most - pinned.size()) * 2 / 3));
    pinned.insert(pinned.end(), outer.begin(), outer.end());
  }
  std::size_t room = most - pinned.size();
  std::vector<std::size_t> kept;
  for (std::size_t const index : heaviest_first) {
    bool const is_pinned = std::count(pinned.begin(), pinned.end(), index) != 0;
    if (!is_pinned && room == 0) continue;
    room -= is_pinned ? 0 : 1;
    kept.push_back(index);
  }
  heaviest_first = std::move(kept);
}

}  // namespace

listing::listing(row_tree const& tree, weigher const& weight, std::size_t most, std::size_t levels,
                 weigher const& own_weight) {
  auto const& rows = tree.rows;
  // A row weighs at least as much as any below it, so the heaviest rows include their ancestors.
  std::vector<std::optional<double>> weights(rows.size());
  for (std::size_t index = rows.size(); index-- > 0;) {
    weights[index] = std::max(weights[index], weight(index));
    if (std::size_t const parent = rows[index].parent; parent != row_tree::root) {
      weights[parent] = std::max(weights[parent], weights[index]);
    }
  }
  std::vector<std::size_t> chosen;
  for (std::size_t index = 0; index < rows.size(); ++index) {
    if (!weights[index]) continue;
    if (rows[index].level > levels) {
      ++deeper_;
    } else {
      chosen.push_back(index);
    }
  }
  std::stable_sort(chosen.begin(), chosen.end(), [&](std::size_t left, std::size_t right) {
    return weights[left] > weights[right];
  });
  // Saying that one row is left out would take its line.
  if (chosen.size() > most + 1) {
    smaller_ = chosen.size() - most;
    auto const inner_rows = [&] {
      return std::count_if(chosen.begin(), chosen.end(),
                           [&](std::size_t index) { return rows[index].parent != row_tree::root; });
    };
    auto const inner_rows_before = inner_rows();
    keep_heaviest(chosen, most, own_weight ? own_weight : weight, tree);
    inner_rows_hidden_ = inner_rows() < inner_rows_before;
  }

  std::set<std::size_t> const is_chosen{chosen.begin(), chosen.end()};
  auto const shown_parent = [&](std::size_t index) {
    do {
      index = rows[index].parent;
    } while (index != row_tree::root && is_chosen.count(index) == 0);
    return index;
  };
  std::unordered_map<std::size_t, std::vector<std::size_t>> children;
  for (std::size_t const index : chosen) children[shown_parent(index)].push_back(index);
  std::vector<std::pair<std::size_t, std::size_t>> to_visit;
  auto const visit_children = [&](std::size_t parent, std::size_t depth) {
    auto const& below = children[parent];
    for (auto each = below.rbegin(); each != below.rend(); ++each)
      to_visit.emplace_back(*each, depth);
  };
  for (visit_children(row_tree::root, 0); !to_visit.empty();) {
    auto const [index, depth] = to_visit.back();
    to_visit.pop_back();
    entries.push_back(
        {index, indented(rows[index], depth, shown_parent(index) != rows[index].parent)});
    visit_children(index, depth + 1);
  }
}

void listing::show(page& out, table shown, std::string const& noun, bool has_under) const {
  out.add(std::move(shown));
  if (smaller_ != 0) {
    out.paragraph(formatted("{} not shown; --all{} shows them.",
                            counted(smaller_, "smaller " + noun),
                            has_under && inner_rows_hidden_ ? " or --under RANGE" : ""));
  }
  if (deeper_ != 0) {
    out.line(formatted("{} not shown; a larger --depth shows them.",
                       counted(deeper_, "deeper " + noun)));
  }
}

void add_list(page& out, std::string_view heading, std::vector<std::string> const& lines,
              view_options const& view) {
  constexpr std::size_t screenful = 40;
  if (lines.empty()) return;
  out.gap();
  out.line(heading);
  // Lists are sorted, so what matters is at one end or the other.
  std::size_t const hidden = view.all ? 0 : lines.size() - std::min(lines.size(), screenful);
  for (std::size_t index = 0; index < lines.size(); ++index) {
    if (hidden != 0 && index == screenful / 2) {
      out.line(formatted("{} more not shown; --all shows them.", count_text(hidden)), 2);
      index += hidden;
    }
    out.line(lines[index], 2);
  }
}

}  // namespace x3d2::prof
