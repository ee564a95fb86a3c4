// The one clock of a run, shared by the command, the recorder and CUPTI.
#pragma once

#include <cstdint>
#include <ctime>

namespace x3d2::prof {

inline std::uint64_t read_clock(clockid_t which) noexcept {
  timespec time{};
  clock_gettime(which, &time);
  return static_cast<std::uint64_t>(time.tv_sec) * 1'000'000'000U +
         static_cast<std::uint64_t>(time.tv_nsec);
}

/// Reads the time-stamp counter where the command found it trustworthy, at under half the cost of
/// clock_gettime. Its values compare only within one boot of one machine.
struct run_clock {
  std::uint64_t ns_per_tick_q32 = 0;  ///< 32.32 fixed point. Zero selects CLOCK_MONOTONIC.

  bool has_counter() const noexcept { return ns_per_tick_q32 != 0; }

  std::uint64_t now() const noexcept {
    return has_counter() ? now_by_counter() : read_clock(CLOCK_MONOTONIC);
  }

  std::uint64_t now_by_counter() const noexcept {
#ifdef __x86_64__
    return static_cast<std::uint64_t>((__uint128_t{__builtin_ia32_rdtsc()} * ns_per_tick_q32) >>
                                      32);
#else
    return read_clock(CLOCK_MONOTONIC);
#endif
  }
};

/// Two cores may disagree by a few ticks, so a difference is never allowed to wrap.
constexpr std::uint64_t elapsed(std::uint64_t begin, std::uint64_t end) noexcept {
  return end > begin ? end - begin : 0;
}

}  // namespace x3d2::prof
