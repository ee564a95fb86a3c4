#include "model/function_changes.hpp"

#include <algorithm>
#include <cmath>

#include "model/stacks.hpp"

namespace x3d2::prof {
namespace {

sampled_function comparable(hot_function const& function) {
  if (!function.name.empty()) return {"", function.name};
  return {function.module.substr(function.module.rfind('/') + 1), ""};
}

}  // namespace

std::optional<std::vector<function_change>> changed_functions(std::vector<profile> const& before,
                                                              std::vector<profile> const& after) {
  std::size_t const runs = before.size() + after.size();
  std::map<sampled_function, std::vector<double>> ns_by_run;
  double period_ns = 0, all_ns = 0;
  for (std::size_t run = 0; run < runs; ++run) {
    cpu_samples const& samples =
        (run < before.size() ? before[run] : after[run - before.size()]).samples;
    if (samples.period_ns == 0) return {};
    ns_by_location const times = with_waiting_apart(samples).in_all_ranges();
    period_ns = std::max(period_ns, static_cast<double>(samples.period_ns));
    all_ns = std::max(all_ns, static_cast<double>(total_ns(times)));
    for (hot_function const& function : hot_functions(times)) {
      ns_by_run.try_emplace(comparable(function), runs).first->second[run] +=
          static_cast<double>(function.ns);
    }
  }
  std::vector<function_change> changed;
  for (auto const& [function, times] : ns_by_run) {
    auto const first_new = times.begin() + static_cast<std::ptrdiff_t>(before.size());
    change const seen{repeats{{times.begin(), first_new}}, repeats{{first_new, times.end()}}};
    double const chance_ns = std::sqrt((seen.before.median() + seen.after.median()) * period_ns);
    bool const is_apart =
        seen.after.least() > seen.before.most() || seen.after.most() < seen.before.least();
    function_change const each{function, seen};
    if (is_apart && std::abs(each.growth_ns()) >= std::max(3 * chance_ns, all_ns / 100)) {
      changed.push_back(each);
    }
  }
  std::stable_sort(changed.begin(), changed.end(), [](auto const& left, auto const& right) {
    return std::abs(left.growth_ns()) > std::abs(right.growth_ns());
  });
  return changed;
}

}  // namespace x3d2::prof
