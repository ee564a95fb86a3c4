#include "model/breakdown.hpp"

#include <algorithm>

#include "model/job.hpp"
#include "model/work.hpp"

namespace x3d2::prof {
namespace {

breakdown with_no_parts(row_tree const& tree) {
  breakdown made{{}, {}, tree.flattened(), {}};
  made.by_range.resize(made.names.rows.size());
  return made;
}

template <class Part>
breakdown::share& add_part(breakdown& to, Part part) {
  to.parts.emplace_back(std::move(part));
  return to.sums.emplace_back(breakdown::share{to.sums.size()});
}

// Parts are added one after another, so a range's share of the latest is its last.
breakdown::share& latest_share(breakdown& in, std::size_t row) {
  in.by_range.resize(in.names.rows.size());
  auto& shares = in.by_range[row];
  if (shares.empty() || shares.back().part != in.sums.back().part) {
    shares.push_back({in.sums.back().part});
  }
  return shares.back();
}

breakdown::share& latest_share(breakdown& in, kind of, label const& id) {
  return latest_share(in, in.names.find_or_add(row_tree::root, of, id));
}

}  // namespace

breakdown by_rank(profile const& job) {
  breakdown made = with_no_parts(job.tree);
  time_splitter const splitter{job.tree, made.names};
  for (auto const* const next : in_rank_order(job)) {
    rank_profile const& rank = *next;
    auto& sum = add_part(made, breakdown::of_rank{rank.run.rank.value_or(0), rank.run.host});
    sum.waiting_ns = splitter.mpi_ns(rank.figures);
    for (auto const& [row, measured] : rank.figures) {
      if (job.tree.rows[row].parent == row_tree::root && job.tree.rows[row].of == kind::push_pop) {
        sum.total_ns += measured.total_ns;
        sum.gpu_ns += measured.gpu.total_ns();
      }
    }
    for (auto const& row : tree_of(rank, job.tree).flattened().rows) {
      if (!is_range(row.of)) continue;
      auto& share = latest_share(made, row.of, row.id);
      share.calls = row.measured.count;
      share.total_ns = row.measured.inclusive_ns();
      share.gpu_ns = row.measured.gpu.total_ns();
    }
    for (auto const& [row, split] : splitter.of(rank.figures)) {
      auto& share = latest_share(made, row);
      share.work_ns = split.work_ns;
      share.waiting_ns = split.waiting_ns;
      if (made.names.rows[row].of != kind::push_pop) continue;
      sum.work_ns += split.work_ns;
      sum.waiting_ns += split.own_gpu_wait_ns;
    }
  }
  return made;
}

breakdown by_thread(profile const& measured) {
  breakdown made = with_no_parts(measured.tree);
  if (measured.work_by_thread.size() < 2) return made;
  for (auto const& thread : measured.work_by_thread) {
    if (thread.work_ns.empty()) continue;
    add_part(made, thread.where).work_ns = thread.all_work_ns();
    for (auto const& [range, ns] : thread.work_ns) {
      latest_share(made, kind::push_pop, range).work_ns = ns;
    }
  }
  return made;
}

breakdown by_category(profile const& measured) {
  auto const& rows = measured.tree.rows;
  std::map<std::pair<std::string, category>, std::vector<std::size_t>> rows_with;
  for (std::size_t index = 0; index < rows.size(); ++index) {
    if (!is_range(rows[index].of)) continue;
    for (auto const& [which, share] : rows[index].measured.categories) {
      rows_with[{rows[index].id.domain, which}].push_back(index);
    }
  }

  breakdown made = with_no_parts(measured.tree);
  for (auto const& [key, indices] : rows_with) {
    auto& sum = add_part(made, breakdown::of_category{key.first, key.second});
    for (std::size_t const index : indices) {
      auto const& row = rows[index];
      bool in_same_category = false, in_same_name = false;
      for (std::size_t outer = row.parent; outer != row_tree::root; outer = rows[outer].parent) {
        if (!std::binary_search(indices.begin(), indices.end(), outer)) continue;
        in_same_category = true;
        in_same_name |= rows[outer].id == row.id;
      }
      auto const [calls, total_ns] = row.measured.categories.at(key.second);
      auto& share = latest_share(made, row.of, row.id);
      share.calls += calls;
      share.total_ns += in_same_name ? 0 : total_ns;
      sum.calls += calls;
      sum.total_ns += in_same_category ? 0 : total_ns;
    }
  }
  return made;
}

}  // namespace x3d2::prof
