#include "model/subtree.hpp"

#include <algorithm>
#include <set>

namespace x3d2::prof {
namespace {

using new_places = std::vector<std::optional<std::size_t>>;

void move_figures(rank_profile& rank, new_places const& places) {
  std::map<std::size_t, statistics> by_row;
  for (auto const& [row, measured] : rank.figures) {
    if (places[row]) by_row[*places[row]].add(measured);
  }
  rank.figures.clear();
  for (auto const& [row, measured] : by_row) rank.figures.push_back({row, measured});
}

cpu_samples samples_within(cpu_samples const& all, std::set<call_path> const& roots) {
  return all.with_paths([&](call_path const& path) -> std::optional<call_path> {
    for (auto root = path.begin(); root != path.end(); ++root) {
      if (roots.count({path.begin(), root + 1}) != 0) return call_path{root, path.end()};
    }
    return {};
  });
}

void keep_names_of(row_tree const& tree, std::vector<thread_work>& threads) {
  std::set<label> names;
  for (auto const& row : tree.rows) names.insert(row.id);
  for (auto& [where, work_ns] : threads) {
    for (auto each = work_ns.begin(); each != work_ns.end();) {
      each = names.count(each->first) == 0 ? work_ns.erase(each) : std::next(each);
    }
  }
}

}  // namespace

profile subtree_of(profile whole, std::vector<bool> const& chosen) {
  row_tree kept;
  new_places places;
  std::set<call_path> roots;
  for (auto const& row : whole.tree.rows) {
    std::size_t const index = places.size();
    bool const is_inside = row.parent != row_tree::root && places[row.parent].has_value();
    std::size_t const parent = is_inside ? *places[row.parent] : row_tree::root;
    auto& place = places.emplace_back();
    if (!is_inside && !chosen[index]) continue;
    if (!is_inside) roots.insert(whole.tree.path_of(index));
    place = kept.find_or_add(parent, row.of, row.id);
    kept.rows[*place].add(row);
  }
  for (auto& rank : whole.ranks) {
    move_figures(rank, places);
    rank.main_thread = {};
  }
  whole.samples = samples_within(whole.samples, roots);
  keep_names_of(kept, whole.work_by_thread);
  whole.gpu = {};
  whole.tree = std::move(kept);
  return whole;
}

}  // namespace x3d2::prof
