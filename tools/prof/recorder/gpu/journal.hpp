// What one thread did while the GPU is traced, on its way to the rules. The thread only writes it
// down, so that it never waits for the reading of records, which goes on all the time in a program
// that launches much.
#pragma once

#include <array>
#include <atomic>

#include "charging/replay.hpp"
#include "recorder/call_tree.hpp"

namespace x3d2::prof::recorder::gpu {

/// One thread writes, and whichever holds the lock of join.cpp reads.
class journal {
 public:
  using type = charging::step::type;

  struct entry {
    std::uint64_t ns;
    type what;
    charging::purpose does;
    charging::outcome result;
    std::uint16_t function;
    void const* subject;  ///< The node of a range, or the name of a kernel.
    std::uint64_t id;     ///< Of a start/end range; or of a call, under that of its graph.
  };

  /// Needs room, which a new journal has.
  void put(entry const& added) noexcept {
    std::uint64_t const written = written_.load(std::memory_order_relaxed);
    entries_[written % capacity] = added;
    written_.store(written + 1, std::memory_order_release);
  }

  void put(type what, std::uint64_t ns, node const* range, std::uint64_t id = 0) noexcept {
    put({ns, what, {}, {}, 0, range, id});
  }

  /// Empties all journals if this one is full.
  journal& with_room();

  /// Removes the entries up to that time.
  template <class Visitor>
  void read(std::uint64_t until_ns, Visitor visit) {
    std::uint64_t next = read_.load(std::memory_order_relaxed);
    std::uint64_t const end = written_.load(std::memory_order_acquire);
    // Its thread is waiting for room, and its core's clock may be a little ahead.
    if (end - next == capacity) until_ns = std::max(until_ns, entries_[next % capacity].ns);
    for (; next != end && entries_[next % capacity].ns <= until_ns; ++next) {
      visit(entries_[next % capacity]);
    }
    read_.store(next, std::memory_order_release);
  }

  /// Whether the start/end ranges from before the journal have been entered. For the writer.
  bool knows_started = false;

 private:
  static constexpr std::uint64_t capacity = 32'768;

  bool has_room() noexcept {
    std::uint64_t const written = written_.load(std::memory_order_relaxed);
    return written - seen_read_ < capacity ||
           written - (seen_read_ = read_.load(std::memory_order_acquire)) < capacity;
  }

  std::atomic<std::uint64_t> written_{0};
  std::uint64_t seen_read_ = 0;
  alignas(live::alignment) std::atomic<std::uint64_t> read_{0};
  alignas(live::alignment) std::array<entry, capacity> entries_;  // Untouched until it is used.
};

}  // namespace x3d2::prof::recorder::gpu
