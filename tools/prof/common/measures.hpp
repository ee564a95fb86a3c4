// What is measured, in terms that the recorder and the command share.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

namespace x3d2::prof {

/// A `graph` is one whose nodes were not traced.
enum class kind : std::uint32_t { push_pop, start_end, mark, counter, kernel, copy, memset, graph };

constexpr bool is_range(kind of) noexcept { return of <= kind::start_end; }
constexpr bool is_gpu_work(kind of) noexcept { return of >= kind::kernel; }

/// Payloads, counter samples or bytes copied.
struct values {
  std::uint64_t count;
  double sum, min, max, last;
  std::uint64_t last_ns;

  void add(double value, std::uint64_t time) noexcept {
    add({1, value, value, value, value, time});
  }

  void add(values const& other) noexcept {
    if (other.count == 0) return;
    // A NaN is the least and the most only until a number comes.
    if (count == 0 || other.min < min || std::isnan(min)) min = other.min;
    if (count == 0 || other.max > max || std::isnan(max)) max = other.max;
    sum += other.sum;
    count += other.count;
    if (other.last_ns >= last_ns) {
      last = other.last;
      last_ns = other.last_ns;
    }
  }
};

enum class unit : std::uint32_t { none, bytes, flops };

/// The units of the payloads that were added up.
struct unit_set {
  std::uint32_t members;

  void add(unit member) noexcept { members |= 1U << static_cast<unsigned>(member); }
  void add(unit_set other) noexcept { members |= other.members; }

  /// None unless all had the same.
  unit common() const noexcept {
    return members == 1U << 1 ? unit::bytes : members == 1U << 2 ? unit::flops : unit::none;
  }
};

/// The part of a process's life that is profiled: all of it, or the capture window.
struct window {
  static constexpr std::uint64_t never = UINT64_MAX;
  std::uint64_t begin_ns, end_ns;

  /// Cuts an interval down to the window, and returns false if it lies outside.
  bool clip(std::uint64_t& begin, std::uint64_t& end) const noexcept {
    if (begin >= end_ns || end < begin_ns) return false;
    begin = std::max(begin, begin_ns);
    end = std::max(begin, std::min(end, end_ns));
    return true;
  }
};

namespace limits {
inline constexpr std::uint32_t names = 100'000;
inline constexpr std::uint32_t name_bytes = 32U << 20;
inline constexpr std::uint32_t depth = 1024;
inline constexpr std::uint32_t paths_per_thread = 200'000;
/// Names and paths that one place may add past their limits, from a reserve of a tenth more.
inline constexpr std::uint32_t reserve_per_place = 200;
/// Once the paths deeper than `shallow_depth` take this much, recursion makes no further ones.
inline constexpr std::uint32_t shallow_depth = 64;
inline constexpr std::uint32_t deep_path_bytes = 5'000'000;
inline constexpr std::uint32_t category_rows = 100'000;
/// Pairs of a range and a kernel, copy or memset that was launched in it.
inline constexpr std::uint32_t launch_shares = 20'000;
inline constexpr std::uint32_t open_start_end_ranges = 1'000'000;
inline constexpr std::uint32_t faults = 1000;
}  // namespace limits

}  // namespace x3d2::prof
