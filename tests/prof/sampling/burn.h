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

/* Linux's clock of the ticks that found this thread running. Tests of where samples land pace their
 * work by it, since on a busy machine it can be a quarter off the exact one for so short a time.
 * test_accuracy.py checks how many samples there are, against the exact clock. */
static inline double thread_milliseconds(void) { return milliseconds_on(-4); }

/* A macro, so that all of its instructions are on the line that uses it. */
#define SPIN()                                                \
  for (unsigned spin = 0, state = 1; spin < 200000; ++spin) { \
    state = state * 69069U + 1U;                              \
    __asm__ volatile("" : "+r"(state));                       \
  }

#define FOR_MILLISECONDS(length) \
  for (double const end = thread_milliseconds() + (length); thread_milliseconds() < end;)
