// One thread's call paths and their statistics. Only that thread uses it, so it needs no lock.
#pragma once

#include <array>
#include <cstdint>
#include <unordered_map>
#include <vector>

#include "recorder/live_writer.hpp"

namespace x3d2::prof::recorder {

struct node {
  node const* parent;
  name const* label;
  kind of;
  stored<live::statistic> statistic;
  std::vector<std::uint64_t*> histogram_rows;  ///< Made as durations fall into them.

  /// Null until its row has been made.
  std::uint64_t* bucket_for(std::uint64_t ns) const noexcept {
    unsigned const bucket = buckets::index_of(ns);
    unsigned const row = bucket / buckets::per_row;
    if (row >= histogram_rows.size() || !histogram_rows[row]) return nullptr;
    return histogram_rows[row] + bucket % buckets::per_row;
  }

  void add_duration(std::uint64_t ns, std::uint64_t& bucket) const noexcept {
    live::statistic& sums = *statistic.data;
    ++bucket;
    sums.total_ns += ns;
    if (ns < sums.min_ns) sums.min_ns = ns;
    if (ns > sums.max_ns) sums.max_ns = ns;
    auto const real = static_cast<double>(static_cast<std::int64_t>(ns));
    sums.squares += real * real;
    live::publish(sums.count, sums.count + 1);
  }
};

class call_tree {
 public:
  explicit call_tree(live_writer& file) : file_{file} {}

  /// A null parent is the root. Past the limit on paths, this is the folded row.
  node& child(node const* parent, name const& label, kind of) {
    if (node* const known = cached_child(parent, label, of)) return *known;
    return *(cache_[hash(parent, label, of) % cache_.size()] = &find_or_add(parent, label, of));
  }

  /// Null unless the path was used lately.
  node* cached_child(node const* parent, name const& label, kind of) const noexcept {
    node* const cached = cache_[hash(parent, label, of) % cache_.size()];
    return cached && matches(*cached, parent, label, of) ? cached : nullptr;
  }

  void add_duration(node& to, std::uint64_t ns) {
    if (!to.bucket_for(ns)) add_histogram_row(to, buckets::index_of(ns) / buckets::per_row);
    to.add_duration(ns, *to.bucket_for(ns));
  }

 private:
  static std::size_t hash(node const* parent, name const& label, kind of) noexcept {
    auto const mixed = reinterpret_cast<std::uintptr_t>(parent) * 3 + static_cast<unsigned>(of) +
                       reinterpret_cast<std::uintptr_t>(&label);
    return mixed * 0x9e3779b97f4a7c15U >> 32;
  }

  static bool matches(node const& found, node const* parent, name const& label, kind of) noexcept {
    return found.label == &label && found.parent == parent && found.of == of;
  }

  node& find_or_add(node const* parent, name const& label, kind of);
  void add_histogram_row(node& to, unsigned row);

  live_writer& file_;
  std::array<node*, 1024> cache_{};
  std::unordered_multimap<std::size_t, node> nodes_;
};

}  // namespace x3d2::prof::recorder
