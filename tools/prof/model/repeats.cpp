#include "model/repeats.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace x3d2::prof {
namespace {

// Five runs a side reach it when every new run is slower than every old one: 1 in 252.
constexpr double significance = 0.005;

// How often at most `inversions` of the pairs of one old and one new run have the old one higher.
double chance_of_at_most(std::size_t inversions, std::size_t before, std::size_t after) {
  constexpr std::size_t most_exact_pairs = 10'000;
  if (before * after > most_exact_pairs) {
    auto const pairs = static_cast<double>(before * after);
    double const deviation = std::sqrt(pairs * static_cast<double>(before + after + 1) / 12);
    return std::erfc((pairs / 2 - static_cast<double>(inversions) - 0.5) / deviation / M_SQRT2) / 2;
  }
  // shares[n][k]: of the orders of n old runs and the new ones so far, those with k inversions.
  std::vector<std::vector<double>> shares(before + 1, std::vector<double>(inversions + 1));
  for (auto& row : shares) row[0] = 1;
  for (std::size_t fresh = 1; fresh <= after; ++fresh) {
    for (std::size_t old = 1; old <= before; ++old) {
      double const old_is_highest = static_cast<double>(old) / static_cast<double>(old + fresh);
      for (std::size_t count = 0; count <= inversions; ++count) {
        shares[old][count] *= 1 - old_is_highest;
        if (count >= fresh) shares[old][count] += old_is_highest * shares[old - 1][count - fresh];
      }
    }
  }
  return std::accumulate(shares[before].begin(), shares[before].end(), 0.0);
}

}  // namespace

repeats::repeats(std::vector<double> values) : sorted_{std::move(values)} {
  std::sort(sorted_.begin(), sorted_.end());
}

double repeats::median() const {
  std::size_t const count = sorted_.size();
  return count == 0 ? 0 : (sorted_[(count - 1) / 2] + sorted_[count / 2]) / 2;
}

// A tie counts against the growth.
double chance_of_growth(change const& seen) {
  auto const& before = seen.before.sorted();
  std::size_t inversions = 0;
  for (double const value : seen.after.sorted()) {
    inversions += static_cast<std::size_t>(before.end() -
                                           std::lower_bound(before.begin(), before.end(), value));
  }
  return chance_of_at_most(inversions, before.size(), seen.after.sorted().size());
}

double least_chance(std::size_t runs_before, std::size_t runs_after) {
  return chance_of_at_most(0, runs_before, runs_after);
}

bool tells_noise_from_change(change const& seen) {
  return least_chance(seen.before.sorted().size(), seen.after.sorted().size()) <= significance;
}

bool grew_beyond_chance(change const& seen) {
  return seen.after.least() > seen.before.most() || chance_of_growth(seen) <= significance;
}

}  // namespace x3d2::prof
