// One figure over the repeats of an experiment, and how it changed between two experiments.
#pragma once

#include <cstddef>
#include <vector>

namespace x3d2::prof {

class repeats {
 public:
  repeats() = default;
  explicit repeats(std::vector<double> values);

  std::vector<double> const& sorted() const { return sorted_; }

  /// All are zero if there is no value.
  double least() const { return sorted_.empty() ? 0 : sorted_.front(); }
  double most() const { return sorted_.empty() ? 0 : sorted_.back(); }
  double median() const;

 private:
  std::vector<double> sorted_;
};

struct change {
  repeats before, after;

  double difference() const { return after.median() - before.median(); }

  /// Of the median, as a fraction of what it was. These three need a `before` above zero.
  double growth() const { return after.median() / before.median() - 1; }

  /// The same for the two runs that are furthest apart, in each direction.
  double least_growth() const { return after.least() / before.most() - 1; }
  double most_growth() const { return after.most() / before.least() - 1; }
};

/// The one-sided p-value of the exact Mann-Whitney test: how often runs that differ only by noise
/// would rank the new ones this high. It assumes nothing of the noise, which is rarely normal.
double chance_of_growth(change const& seen);

/// The smallest p-value that so many runs can give.
double least_chance(std::size_t runs_before, std::size_t runs_after);

/// Whether there are runs enough to reach a p-value that chance seldom gives.
bool tells_noise_from_change(change const& seen);

/// Whether the growth reaches that p-value or, with fewer runs, the smallest that they can give.
bool grew_beyond_chance(change const& seen);

}  // namespace x3d2::prof
