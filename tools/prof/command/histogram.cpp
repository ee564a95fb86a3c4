#include "command/histogram.hpp"

#include <algorithm>
#include <charconv>

#include "common/buckets.hpp"

namespace x3d2::prof {

void histogram::add(histogram const& other) {
  if (filled_.empty()) {
    filled_ = other.filled_;
    return;
  }
  std::size_t const known = filled_.size();
  std::size_t place = 0;
  for (auto const& [bucket, count] : other.filled_) {
    while (place < known && filled_[place].first < bucket) ++place;
    if (place < known && filled_[place].first == bucket) {
      filled_[place].second += count;
    } else {
      filled_.emplace_back(bucket, count);
    }
  }
  auto const added = filled_.begin() + static_cast<std::ptrdiff_t>(known);
  std::inplace_merge(filled_.begin(), added, filled_.end());
}

std::uint64_t histogram::count() const {
  std::uint64_t sum = 0;
  for (auto const& each : filled_) sum += each.second;
  return sum;
}

double histogram::ranked_ns(std::uint64_t rank) const {
  for (auto const& [bucket, count] : filled_) {
    if (rank <= count) return buckets::middle_of(bucket);
    rank -= count;
  }
  return 0;
}

std::string histogram::text() const {
  constexpr unsigned longest_gap = 2;  // A longer one is shorter to skip than to fill with zeros.
  std::string runs;
  unsigned next = 0;
  for (auto const& [bucket, count] : filled_) {
    if (runs.empty() || bucket - next > longest_gap) {
      runs += (runs.empty() ? "" : " ") + std::to_string(bucket) + ':';
    } else {
      for (; next < bucket; ++next) runs += ",0";
      runs += ',';
    }
    runs += std::to_string(count);
    next = bucket + 1;
  }
  return runs;
}

bool histogram::parse(std::string_view text) {
  char const* next = text.data();
  char const* const end = next + text.size();
  auto const read = [&](auto& number) {
    auto const result = std::from_chars(next, end, number);
    next = result.ptr;
    return result.ec == std::errc{};
  };
  auto const skip = [&](char separator) {
    bool const found = next != end && *next == separator;
    next += found;
    return found;
  };
  filled_.reserve(text.size() / 2);
  for (unsigned lowest = 0; next != end; skip(' ')) {
    unsigned bucket = 0;
    if (!read(bucket) || bucket < lowest || !skip(':')) return false;
    do {
      std::uint64_t count = 0;
      if (bucket >= buckets::count || !read(count)) return false;
      append(bucket++, count);
    } while (skip(','));
    lowest = bucket;
  }
  return true;
}

}  // namespace x3d2::prof
