// What the programs of the table of known diagnoses are written with.
#pragma once

#include <nvtx3/nvToolsExt.h>
#include <unistd.h>

#include <cstdint>
#include <cstdio>
#include <initializer_list>
#include <string_view>

struct range {
  explicit range(char const* name) { nvtxRangePushA(name); }
  range(range const&) = delete;
  ~range() { nvtxRangePop(); }
};

/// A fixed amount of arithmetic. A unit takes about a millisecond.
[[gnu::noinline]] inline void compute(double units) {
  std::uint64_t state = 1;
  for (auto left = static_cast<long>(units * 600'000); left > 0; --left) {
    state = (state ^ state >> 29) * 0x9e3779b97f4a7c15U;
  }
  asm volatile("" ::"r"(state));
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
