#pragma once

#include <algorithm>
#include <cstdint>
#include <deque>

namespace x3d2::prof::charging {

/// The time for which a device did any work, from intervals that overlap and come out of order.
class busy_time {
 public:
  /// Gaps before the latest this many count as idle for good.
  static constexpr std::size_t remembered_gaps = 100'000;

  /// Returns how much of the interval no earlier one covered.
  std::uint64_t add(std::uint64_t begin, std::uint64_t end) {
    begin = std::max(begin, settled_ns_);
    if (end <= begin) return 0;
    auto last = busy_.end();
    if (!busy_.empty() && busy_.back().begin > end) {
      last =
          std::partition_point(busy_.begin(), last, [&](span each) { return each.begin <= end; });
    }
    auto first = last;
    span joined{begin, end};
    std::uint64_t known = 0;
    for (; first != busy_.begin() && first[-1].end >= begin; --first) {
      joined = {std::min(joined.begin, first[-1].begin), std::max(joined.end, first[-1].end)};
      known += first[-1].end - first[-1].begin;
    }
    busy_.insert(busy_.erase(first, last), joined);
    if (busy_.size() > remembered_gaps) {
      settled_ns_ = busy_.front().end;
      busy_.pop_front();
    }
    return joined.end - joined.begin - known;
  }

 private:
  struct span {
    std::uint64_t begin, end;
  };

  std::deque<span> busy_;  ///< In order, and apart.
  std::uint64_t settled_ns_ = 0;
};

}  // namespace x3d2::prof::charging
