// One thread's call paths and their statistics. Only that thread uses it, so it needs no lock.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <unordered_map>
#include <vector>

#include "recorder/live_writer.hpp"

namespace x3d2::prof::recorder {

/// Never freed, and what comes before `histogram_rows` never changes, so any thread may read that.
struct node {
  node const* parent;
  name const* label;
  kind of;
  int level;  ///< How many of the ranges around it are of its domain.
  stored<live::statistic> statistic;
  std::uint32_t depth;
  std::uint64_t path_bytes;                      ///< What its path takes in a stored profile.
  std::uintptr_t stack_address;                  ///< When it was first entered.
  std::vector<std::uint64_t*> histogram_rows{};  ///< Made as durations fall into them.
  live::course* course = nullptr;
  mutable allowance for_children{};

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
    sums.squares += __uint128_t{ns} * ns;
    live::publish(sums.count, sums.count + 1);
  }
};

class call_tree {
 public:
  call_tree(live_writer& file, live::record_id thread) : file_{file}, thread_{thread} {}

  /// A null parent is the root. A new node takes its place in the source from `origin`. Past the
  /// limit on paths this is the folded row, and past that on recursion a node around `parent`.
  node& child(node const* parent, name const& label, kind of, site const* origin = nullptr) {
    if (node* const known = cached_child(parent, label, of)) return *known;
    node& found = find_or_add(parent, label, of, origin);
    return *(cache_[hash(parent, label, of) % cache_.size()] = &found);
  }

  /// Null unless the path was used lately.
  node* cached_child(node const* parent, name const& label, kind of) const noexcept {
    node* const cached = cache_[hash(parent, label, of) % cache_.size()];
    return cached && matches(*cached, parent, label, of) ? cached : nullptr;
  }

  allowance& allowance_of(node const* place) noexcept {
    return place ? place->for_children : for_roots_;
  }

  void add_duration(node& to, std::uint64_t ns) {
    if (!to.bucket_for(ns)) add_histogram_row(to, buckets::index_of(ns) / buckets::per_row);
    std::uint64_t* const bucket = to.bucket_for(ns);
    std::uint64_t without_memory = 0;
    to.add_duration(ns, bucket ? *bucket : without_memory);
  }

  void add_to_category(node const& of, std::uint32_t category, std::uint64_t ns);

  template <class Action>
  void for_each(Action action) const {
    for (auto const& [key, each] : nodes_) action(each);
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

  node& find_or_add(node const* parent, name const& label, kind of, site const* origin);
  node& add(node const* parent, name const& label, kind of, site const* origin);
  bool has_room(node const* parent, name const& label);
  void add_histogram_row(node& to, unsigned row) noexcept;

  live_writer& file_;
  live::record_id const thread_;
  std::array<node*, 1024> cache_{};
  std::unordered_multimap<std::size_t, node> nodes_;
  std::map<std::pair<node const*, std::uint32_t>, live::category_share*> categories_;
  allowance for_roots_;
  std::uint64_t deep_path_bytes_ = 0;
};

}  // namespace x3d2::prof::recorder
