// What the programs of the table of known diagnoses are written with.
#pragma once

#include <nvtx3/nvToolsExt.h>
#include <unistd.h>

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <initializer_list>
#include <string_view>

struct range {
  explicit range(char const* name) { nvtxRangePushA(name); }
  range(range const&) = delete;
  ~range() { nvtxRangePop(); }
};

inline double cpu_milliseconds() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return 1e3 * static_cast<double>(time.tv_sec) + 1e-6 * static_cast<double>(time.tv_nsec);
}

inline void multiply(long times) {
  std::uint64_t state = 1;
  for (; times > 0; --times) state = (state ^ state >> 29) * 0x9e3779b97f4a7c15U;
  asm volatile("" ::"r"(state));
}

/// A fixed amount of arithmetic, of about a millisecond a unit. Tests ask for that much CPU time
/// instead, which holds on a core whose speed drifts.
[[gnu::noinline]] inline void compute(double units) {
  static bool const by_cpu_time = std::getenv("SCENES_BY_CPU_TIME") != nullptr;
  if (!by_cpu_time) return multiply(static_cast<long>(units * 600'000));
  for (double const end = cpu_milliseconds() + units; cpu_milliseconds() < end;) multiply(20'000);
}

inline void work(char const* name, double units) {
  range const open{name};
  compute(units);
}

inline void rest(char const* name, unsigned milliseconds) {
  range const open{name};
  usleep(milliseconds * 1000);
}

template <class Body>
void steps(int count, Body body) {
  for (int step = 0; step < count; ++step) body(step);
}

struct scene {
  std::string_view name;
  void (*play)();
};

/// Returns an exit status.
inline int play(std::initializer_list<scene> scenes, char const* wanted) {
  for (scene const& each : scenes) {
    if (!wanted || each.name != wanted) continue;
    each.play();
    return 0;
  }
  std::fputs("name one of this program's scenes\n", stderr);
  return 2;
}
