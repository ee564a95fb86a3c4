#pragma once

#include <cstdint>
#include <vector>

namespace x3d2::prof {

/// How many durations fell in each bucket. Histograms merge exactly, which percentiles would not.
class histogram {
 public:
  /// Buckets must come in rising order.
  void append(unsigned bucket, std::uint64_t count) {
    if (counts_.empty()) {
      if (count == 0) return;
      first_ = bucket;
    }
    if (counts_.size() != bucket - first_) counts_.resize(bucket - first_);
    counts_.push_back(count);
  }

  void add_one(unsigned bucket);
  void add(histogram const& other);
  std::uint64_t count() const;

  /// The middle of the bucket of the duration that is `rank` from the shortest, counted from 1.
  double ranked_ns(std::uint64_t rank) const;

  /// The counts of every bucket from first_bucket() on.
  unsigned first_bucket() const { return first_; }
  std::vector<std::uint64_t> const& counts() const { return counts_; }

  void reserve(std::size_t buckets) { counts_.reserve(buckets); }

 private:
  unsigned first_ = 0;
  std::vector<std::uint64_t> counts_;
};

}  // namespace x3d2::prof
