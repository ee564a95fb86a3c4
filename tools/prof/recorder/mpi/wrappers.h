// Wrappers that know no MPI's types.
//
// Every argument of a wrapped call is an integer, a handle or a pointer, and Linux's calling
// conventions on 64-bit processors pass each of those in one register or stack slot. So a wrapper
// can pass them on as words, whether a handle is Open MPI's pointer or MPICH's int.
#pragma once

#include <stdint.h>

#include "recorder/mpi/hooks.h"

typedef uintptr_t word;
enum { most_arguments = 14 };

/// How the arguments of a C call give its messages. calls.txt has these names.
enum pattern {
  pattern_none,
  pattern_one_peer,
  pattern_buffer,
  pattern_receive,
  pattern_matched_receive,
  pattern_sendrecv,
  pattern_sendrecv_replace,
  pattern_file,
  pattern_file_at,
  pattern_bcast,
  pattern_reduce,
  pattern_gather,
  pattern_gatherv,
  pattern_scatter,
  pattern_scatterv,
  pattern_allreduce,
  pattern_alltoall,
  pattern_allgatherv,
  pattern_alltoallv,
  pattern_alltoallw,
  pattern_reduce_scatter,
  pattern_reduce_scatter_block,
  pattern_scan,
  pattern_exscan,
  pattern_neighbor_alltoall,
  pattern_neighbor_allgatherv,
  pattern_neighbor_alltoallv,
  pattern_neighbor_alltoallw,
};

struct mpi_library;

/// A function that a wrapper hides.
struct definition {
  void* function;
  struct mpi_library const* library;  ///< Null unless its messages can be counted.
};

/// One name under which a call is linked.
struct symbol {
  char const* name;
  struct x3d2_prof_mpi_call* call;
  enum pattern messages;
  // The definition, once found in the global scope.
  void* _Atomic function;
  struct mpi_library const* _Atomic library;
};

/// Times one call of the MPI's own function. `caller` is an address in the calling code.
int forward(struct symbol* symbol, void const* caller, word arguments[most_arguments]);

/// The function that `caller` would have reached without the wrappers, or null.
struct definition find_definition(struct symbol* symbol, void const* caller);

/// Whether any call has reached an MPI through the wrappers.
bool has_forwarded(void);
