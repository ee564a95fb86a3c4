// The open start/end ranges that one thread started. Any thread may end one, with no lock.
#pragma once

#include <array>
#include <atomic>
#include <utility>
#include <vector>

#include "recorder/call_tree.hpp"
#include "recorder/details.hpp"
#include "recorder/packed_fields.hpp"

namespace x3d2::prof::recorder {

class span_pool {
 public:
  struct span {
    node* started_as;
    std::uint64_t begin_ns;
    bool closes_window;
    bool has_details;
    details given;
    packed_fields fields;
  };

  explicit span_pool(live_writer& file) : file_{file} {}

  /// Returns an id that is unique in the process, or zero past the limit on open ranges.
  std::uint64_t open(node& row, details const* given, bool closes_window, std::uint64_t now,
                     std::uint32_t thread_id);

  /// Then open() allocates nothing.
  bool has_free_slot() const noexcept { return free_ != nullptr; }

  /// Calls `finish(span, is_of_this_pool)`, unless the id is unknown, ended already, or from before
  /// a fork.
  template <class Finish>
  void close(std::uint64_t id, Finish finish);

  /// Of a range whose id nobody else has yet.
  static packed_fields& fields_of(std::uint64_t id) noexcept {
    return (*directory_[id % one_use / block_size].load())[id % block_size].held.fields;
  }

  /// An id for a range that is not tracked.
  static std::uint64_t untracked_id() noexcept;

  /// With their ids.
  std::vector<std::pair<std::uint64_t, node const*>> list_open(std::uint32_t thread_id) const;

 private:
  struct alignas(live::alignment) slot {
    std::atomic<std::uint64_t> open_id{0};
    std::uint64_t last_id = 0;
    span held{};
    live::span* shown = nullptr;
    span_pool* owner = nullptr;
    slot* next_free = nullptr;
  };
  static constexpr std::size_t block_size = std::tuple_size_v<decltype(live::spans::slots)>;
  using block = std::array<slot, block_size>;

  bool add_block();

  // An id is a slot's number in the process, under a count of that slot's uses.
  static constexpr std::uint64_t one_use = 1U << 20;
  static_assert(limits::open_start_end_ranges < one_use);
  static std::array<std::atomic<block*>, one_use / block_size> directory_;

  live_writer& file_;
  std::vector<block*> blocks_;
  slot* free_ = nullptr;
  std::atomic<slot*> returned_{nullptr};  ///< Freed by other threads.
};

// Field by field, since a span copied whole would stall on the stores that built it.
inline std::uint64_t span_pool::open(node& row, details const* given, bool closes_window,
                                     std::uint64_t now, std::uint32_t thread_id) {
  if (!free_) free_ = returned_.exchange(nullptr, std::memory_order_acquire);
  if (!free_ && !add_block()) return 0;
  slot& taken = *std::exchange(free_, free_->next_free);
  taken.held.started_as = &row;
  taken.held.begin_ns = now;
  taken.held.closes_window = closes_window;
  taken.held.has_details = given != nullptr;
  if (given) taken.held.given = *given;
  taken.shown->thread_id = thread_id;
  taken.shown->begin_ns = now;
  live::publish(taken.shown->statistic, row.statistic.id);
  taken.last_id += one_use;
  taken.open_id.store(taken.last_id, std::memory_order_release);
  return taken.last_id;
}

template <class Finish>
void span_pool::close(std::uint64_t id, Finish finish) {
  block* const home = directory_[id % one_use / block_size].load(std::memory_order_acquire);
  if (!home || id < one_use) return;
  slot& freed = (*home)[id % block_size];
  span_pool& owner = *freed.owner;
  if (&owner.file_ != &file_ || !freed.open_id.compare_exchange_strong(id, 0)) return;

  live::publish(freed.shown->statistic, live::record_id{0});
  finish(freed.held, &owner == this);
  if (&owner == this) {
    freed.next_free = std::exchange(free_, &freed);
  } else {
    freed.next_free = owner.returned_.load();
    while (!owner.returned_.compare_exchange_weak(freed.next_free, &freed)) {
    }
  }
}

}  // namespace x3d2::prof::recorder
