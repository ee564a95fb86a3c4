// A finding names the innermost range whose cost is notable by itself. Smaller costs add up in the
// range around them.
#include "model/gpu_limits.hpp"

#include <algorithm>
#include <map>

#include "model/work.hpp"

namespace x3d2::prof {
namespace {

// A host that takes longer for a launch, even in Python, is doing something else as well.
constexpr double longest_launch_ns = 200e3;

// A longer kernel hides a launch with ease.
constexpr double longest_tiny_kernel_ns = 30e3;

class limit_search {
 public:
  explicit limit_search(profile const& measured) : measured_{measured}, rows_{measured.tree.rows} {
    auto const add_idle = [&](gpu_time const& of) {
      steady_ns_ += of.host_work_ns + launch_cost_ns(of) + of.allocating_ns + of.other_idle_ns;
    };
    add_idle(measured.gpu.no_range);
    for (auto const& row : rows_) add_idle(row.measured.gpu);
  }

  std::vector<gpu_limit> run() {
    // By the parent, and so only for the rows that have children with costs.
    std::map<std::size_t, costs> inner;
    for (std::size_t index = rows_.size(); index-- > 0;) {
      auto const below = inner.extract(index);
      gpu_time const& own = rows_[index].measured.gpu;
      if (!below && own.is_empty()) continue;
      costs const left = examine(index, own, below ? below.mapped() : costs{});
      if (rows_[index].parent == row_tree::root) continue;
      inner[rows_[index].parent].all.add(left.all);
      inner[rows_[index].parent].unnamed.add(left.unnamed);
    }
    examine(row_tree::root, measured_.gpu.no_range, {});
    return by_name();
  }

 private:
  struct costs {
    gpu_time all, unnamed;
  };

  static std::uint64_t launch_cost_ns(gpu_time const& of) {
    return of.between_launches_ns + of.launching_ns;
  }

  std::size_t ranks() const { return std::max<std::size_t>(measured_.ranks.size(), 1); }

  bool is_notable(std::uint64_t ns) const {
    constexpr double shortest_ns = 10e6, of_steady_time = 0.1, of_all_time = 0.01;
    return ratio(ns, ranks()) >= shortest_ns && ratio(ns, steady_ns_) >= of_steady_time &&
           ratio(ns, measured_.gpu.busy_ns + measured_.gpu.idle_ns) >= of_all_time;
  }

  // Returns what is left for the range around it.
  costs examine(std::size_t row, gpu_time const& own, costs sum) {
    sum.all.add(own);
    sum.unnamed.add(own);
    gpu_time& unnamed = sum.unnamed;
    for (auto const& [why, cost] : {std::pair{gpu_limit::pageable_copies, &unnamed.pageable_ns},
                                    {gpu_limit::allocations, &unnamed.allocating_ns}}) {
      if (is_notable(*cost)) name(row, why, std::exchange(*cost, 0));
    }

    bool const only_launches =
        own.launches != 0 && ratio(sum.all.between_launches_ns, own.launches) <= longest_launch_ns;
    std::uint64_t const besides_ns = only_launches ? 0 : unnamed.between_launches_ns;
    if (is_notable(unnamed.host_work_ns + besides_ns)) {
      name(row, gpu_limit::host_work, std::exchange(unnamed.host_work_ns, 0) + besides_ns);
      unnamed.between_launches_ns -= besides_ns;
      sum.all.between_launches_ns -= besides_ns;
    }

    std::uint64_t const work_ns = own.kernel_ns + own.graph_ns + own.other_threads_ns;
    double const kernel_ns = ratio(work_ns, own.launches);
    if (only_launches && is_notable(launch_cost_ns(unnamed)) && launch_cost_ns(sum.all) > work_ns &&
        kernel_ns <= longest_tiny_kernel_ns) {
      forget_launches_inside(row);
      gpu_limit& found = name(row, gpu_limit::launches, launch_cost_ns(sum.all));
      found.kernel_ns = kernel_ns;
      found.launch_ns = ratio(launch_cost_ns(sum.all) + work_ns, own.launches);
      unnamed.between_launches_ns = unnamed.launching_ns = 0;
    }
    return sum;
  }

  gpu_limit& name(std::size_t row, gpu_limit::cause why, std::uint64_t ns) {
    gpu_limit found{why, {}, {}, ratio(ns, ranks()), ratio(ns, steady_ns_), ranks() > 1};
    if (row != row_tree::root) {
      found.range = rows_[row].id;
      // The name of an MPI call does not say where in the program it is.
      std::size_t const parent = rows_[row].parent;
      if (is_mpi_call(rows_[row].id) && parent != row_tree::root) found.inside = rows_[parent].id;
    }
    return found_.emplace_back(row, std::move(found)).second;
  }

  // One graph would cure them all.
  void forget_launches_inside(std::size_t outer) {
    auto const is_inside = [&](auto const& each) {
      std::size_t row = each.first;
      while (row != row_tree::root && row != outer) row = rows_[row].parent;
      return each.second.why == gpu_limit::launches && row != row_tree::root;
    };
    found_.erase(std::remove_if(found_.begin(), found_.end(), is_inside), found_.end());
  }

  std::vector<gpu_limit> by_name() const {
    std::vector<gpu_limit> limits;
    for (auto const& each : found_) {
      gpu_limit const& more = each.second;
      auto const same = std::find_if(limits.begin(), limits.end(), [&](gpu_limit const& known) {
        return known.why == more.why && known.range == more.range && known.inside == more.inside;
      });
      if (same == limits.end()) {
        limits.push_back(more);
      } else {
        same->ns += more.ns;
        same->share += more.share;
      }
    }
    std::stable_sort(limits.begin(), limits.end(),
                     [](auto const& left, auto const& right) { return left.ns > right.ns; });
    return limits;
  }

  profile const& measured_;
  std::vector<row_tree::row> const& rows_;
  std::uint64_t steady_ns_ = measured_.gpu.busy_ns;
  std::vector<std::pair<std::size_t, gpu_limit>> found_;  ///< With their rows.
};

}  // namespace

std::vector<gpu_limit> find_gpu_limits(profile const& measured) {
  // Work that was not recorded would pass for idleness.
  if (measured.gpu.busy_ns == 0 || measured.run.incomplete) return {};
  return limit_search{measured}.run();
}

}  // namespace x3d2::prof
