/* Work that lasts a given CPU time, so that its samples do not depend on the machine's load. */
#pragma once

#include <time.h>

static inline double milliseconds_on(clockid_t clock) {
  struct timespec now;
  clock_gettime(clock, &now);
  return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

/* The scheduler's own account, which owes nothing to the ticks that the sampler counts. */
static inline double exact_milliseconds(void) { return milliseconds_on(CLOCK_THREAD_CPUTIME_ID); }

/* Reading the exact clock lets the scheduler in, and a thread that does so all the time may run
 * only between ticks. So it is read once a tick, which Linux's clock number -4 tells. */
static inline int has_time_left(double end, double* last_tick) {
  double const tick = milliseconds_on(-4);
  if (tick <= *last_tick) return 1;
  *last_tick = tick;
  return exact_milliseconds() < end;
}

/* A macro, so that all of its instructions are on the line that uses it. */
#define SPIN()                                                \
  for (unsigned spin = 0, state = 1; spin < 200000; ++spin) { \
    state = state * 69069U + 1U;                              \
    __asm__ volatile("" : "+r"(state));                       \
  }

#define FOR_MILLISECONDS(length) \
  for (double end = exact_milliseconds() + (length), tick = 0; has_time_left(end, &tick);)
