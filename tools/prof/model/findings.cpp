#include "model/findings.hpp"

#include <algorithm>

namespace x3d2::prof {
namespace {

// Every kind gets its first place before any gets its second.
std::vector<finding> most_important(std::vector<finding> const& all) {
  std::vector<std::size_t> seen(std::variant_size_v<finding>);
  std::vector<std::pair<std::size_t, std::size_t>> order;
  order.reserve(all.size());
  for (auto const& each : all) order.emplace_back(seen[each.index()]++, order.size());
  std::sort(order.begin(), order.end());
  order.resize(std::min(order.size(), most_findings));

  std::vector<finding> chosen;
  chosen.reserve(order.size());
  for (auto const& [place, index] : order) chosen.push_back(all[index]);
  std::stable_sort(chosen.begin(), chosen.end(), [](auto const& left, auto const& right) {
    return left.index() < right.index();
  });
  return chosen;
}

}  // namespace

std::vector<finding> findings_in(profile const& measured) {
  std::vector<finding> all;
  // Each function returns its weightiest first.
  auto const add = [&](auto const& found) { all.insert(all.end(), found.begin(), found.end()); };
  add(find_missing_pops(measured));
  add(find_slowest_rank(measured));
  add(find_gpu_limits(measured));
  add(find_slowest_thread(measured));
  add(find_slower_over_time(measured));
  add(find_overhead(measured));
  return most_important(all);
}

}  // namespace x3d2::prof
