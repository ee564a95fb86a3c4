// What the recorder offers the MPI wrappers, which are a library of their own.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

struct x3d2_prof_mpi_call {
  char const* name;
  void const* interned;  ///< For the recorder's use. Null at first.
  int flag_argument;     ///< Of a poll, the place of its answer. The recorder sets it.
};

/// What one call sent and received.
struct x3d2_prof_mpi_messages {
  uint64_t count, bytes;
  uint64_t least_bytes, most_bytes, last_bytes;  ///< Of one message.
};

/// Opens the call's range. Only if it returns true must x3d2_prof_mpi_leave follow.
bool x3d2_prof_mpi_enter(struct x3d2_prof_mpi_call* call);
void x3d2_prof_mpi_leave(struct x3d2_prof_mpi_call const* call,
                         struct x3d2_prof_mpi_messages const* moved, bool found_nothing);

#ifdef __cplusplus
}
#endif
