#include "model/findings.hpp"

#include <algorithm>
#include <limits>

namespace x3d2::prof {
namespace {

// What one rank loses.
struct time_at_stake {
  double per_rank;

  // The other figures cannot be trusted until the pops are right.
  double operator()(missing_pop const&) const { return std::numeric_limits<double>::infinity(); }
  double operator()(slowest_rank const& of) const { return of.lost_ns; }
  double operator()(rank_imbalance const& of) const { return of.lost_ns; }
  double operator()(gpu_limit const& of) const { return of.ns; }
  double operator()(slowest_thread const& of) const { return of.excess_ns(); }
  double operator()(slower_over_time const& of) const {
    return of.waits_in_mpi ? 0 : of.lost_ns * per_rank;
  }
  double operator()(overhead const& of) const {
    return static_cast<double>(of.cost_ns + of.others_cost_ns) * per_rank;
  }
};

}  // namespace

std::vector<finding> findings_in(profile const& measured) {
  std::vector<finding> all;
  auto const add = [&](auto const& found) { all.insert(all.end(), found.begin(), found.end()); };
  add(find_missing_pops(measured));
  add(find_slowest_rank(measured));
  add(find_rank_imbalance(measured));
  add(find_gpu_limits(measured));
  add(find_slowest_thread(measured));
  add(find_slower_over_time(measured));
  add(find_overhead(measured));
  time_at_stake const cost{ratio(1, std::max<std::size_t>(measured.ranks.size(), 1))};
  std::stable_sort(all.begin(), all.end(), [&](auto const& left, auto const& right) {
    return std::visit(cost, left) > std::visit(cost, right);
  });
  all.resize(std::min(all.size(), most_findings));
  return all;
}

}  // namespace x3d2::prof
