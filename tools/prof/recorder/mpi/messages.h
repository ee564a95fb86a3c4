// The messages of one MPI call, from its arguments in C.
//
// A collective counts as if each rank sent straight to every rank that needs its data, itself
// included unless the call is in place. Nsight Systems counts the same way.
#pragma once

#include "recorder/mpi/mpi_library.h"

/// Room for any MPI's MPI_Status.
struct any_status {
  word words[8];
};

/// Only the status tells how much a receive got. If the program ignores it, `spare` is filled.
void ask_for_status(struct mpi_library const* mpi, enum pattern of, word arguments[],
                    struct any_status* spare);

/// Only for a call that succeeded, since asking about a bad handle raises an error of its own.
void count_messages(struct mpi_library const* mpi, enum pattern of, word const arguments[],
                    struct x3d2_prof_mpi_messages* sum);
