// What every wrapper does: open a range, call the MPI, and close the range.
#include <dlfcn.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "recorder/mpi/messages.h"

// An error handler may throw through a call. A program that can throw has these already.
__asm__(".weak __gcc_personality_v0, _Unwind_Resume");

static __typeof__(x3d2_prof_mpi_enter)* enter;
static __typeof__(x3d2_prof_mpi_leave)* leave;

// Fortran and other tools go on to the call's C names, and MPI-IO calls collectives.
// Only the outermost call counts.
static _Thread_local struct {
  struct x3d2_prof_mpi_call const* call;  ///< Null outside MPI.
  bool is_counted;
  int const* answer;  ///< Null unless it is a poll.
  struct x3d2_prof_mpi_messages moved;
} outermost;

static bool _Atomic any_call_came;

bool has_forwarded(void) { return any_call_came; }

// It lies beside this library. $ORIGIN would name a sanitizer's folder, since those wrap dlopen.
static void* open_recorder(void) {
  Dl_info own;
  dladdr(&enter, &own);
  int const folder_length = (int)(basename(own.dli_fname) - own.dli_fname);
  char path[PATH_MAX];
  snprintf(path, sizeof path, "%.*s" X3D2_PROF_RECORDER, folder_length, own.dli_fname);
  return dlopen(path, RTLD_NOW);
}

// This waits for the first call, because launchers and scripts inherit the wrappers too.
static void load_recorder(void) {
  any_call_came = true;
  void* const recorder = open_recorder();
  if (recorder) {
    leave = __extension__(__typeof__(leave)) dlsym(recorder, "x3d2_prof_mpi_leave");
    enter = __extension__(__typeof__(enter)) dlsym(recorder, "x3d2_prof_mpi_enter");
  }
  if (!enter) {
    fprintf(stderr, "x3d2-prof: process %d runs without MPI times: %s\n", getpid(), dlerror());
  }
}

// Returns whether it began.
static bool begin_timing(struct x3d2_prof_mpi_call* call, word const* arguments) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  if (outermost.call) return false;
  pthread_once(&once, load_recorder);
  if (!enter || !enter(call)) return false;
  outermost.call = call;
  outermost.is_counted = false;
  int const place = __atomic_load_n(&call->flag_argument, __ATOMIC_RELAXED);
  outermost.answer = place == 0 ? NULL : (int const*)arguments[place];
  outermost.moved.count = 0;
  return true;
}

static void end_timing(bool const* began) {
  if (!*began) return;
  leave(outermost.call, &outermost.moved, outermost.answer && *outermost.answer == 0);
  outermost.call = NULL;
}

// A function ignores arguments beyond its own, so one type serves for all.
static int call_with(void* function, word const a[most_arguments]) {
  typedef int any_call(word, word, word, word, word, word, word, word, word, word, word, word, word,
                       word);
  return (__extension__(any_call*) function)(a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7], a[8],
                                             a[9], a[10], a[11], a[12], a[13]);
}

static int fail_without_mpi(struct symbol const* symbol) {
  // Whoever starts MPI goes on to calls that have no wrapper, and would crash in them.
  bool const is_fatal = strncmp(symbol->call->name, "MPI_Init", strlen("MPI_Init")) == 0;
  fprintf(stderr,
          "x3d2-prof: process %d called %s, but has loaded no MPI that defines it%s. Under --mpi "
          "that name always exists, so run a program that tests for it without --mpi.\n",
          getpid(), symbol->name, is_fatal ? ", and is stopped" : "");
  if (is_fatal) exit(127);  // The loader's status for a missing function.
  return 1;                 // MPI_SUCCESS is 0 in every MPI.
}

int forward(struct symbol* symbol, void const* caller, word arguments[most_arguments]) {
  struct definition const real = find_definition(symbol, caller);
  if (!real.function) return fail_without_mpi(symbol);
  bool const began __attribute__((cleanup(end_timing), unused)) =
      begin_timing(symbol->call, arguments);
  if (!real.library || outermost.call != symbol->call || outermost.is_counted) {
    return call_with(real.function, arguments);
  }
  outermost.is_counted = true;
  struct any_status spare;
  ask_for_status(real.library, symbol->messages, arguments, &spare);
  int const error = call_with(real.function, arguments);
  if (error == 0) count_messages(real.library, symbol->messages, arguments, &outermost.moved);
  return error;
}
