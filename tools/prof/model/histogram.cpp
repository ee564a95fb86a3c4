#include "model/histogram.hpp"

#include <algorithm>
#include <functional>
#include <numeric>

#include "common/buckets.hpp"

namespace x3d2::prof {

void histogram::add_one(unsigned bucket) {
  if (bucket >= first_ && bucket - first_ < counts_.size()) {
    ++counts_[bucket - first_];
    return;
  }
  histogram one;
  one.append(bucket, 1);
  add(one);
}

void histogram::add(histogram const& other) {
  if (other.counts_.empty()) return;
  if (counts_.empty()) first_ = other.first_;
  if (other.first_ < first_) {
    counts_.insert(counts_.begin(), first_ - other.first_, 0);
    first_ = other.first_;
  }
  std::size_t const offset = other.first_ - first_;
  counts_.resize(std::max(counts_.size(), offset + other.counts_.size()));
  std::uint64_t* const sums = &counts_[offset];
  std::transform(other.counts_.begin(), other.counts_.end(), sums, sums, std::plus{});
}

std::uint64_t histogram::count() const {
  return std::accumulate(counts_.begin(), counts_.end(), std::uint64_t{0});
}

double histogram::ranked_ns(std::uint64_t rank) const {
  for (unsigned index = 0; index < counts_.size(); ++index) {
    if (rank <= counts_[index]) return buckets::middle_of(first_ + index);
    rank -= counts_[index];
  }
  return 0;
}

}  // namespace x3d2::prof
