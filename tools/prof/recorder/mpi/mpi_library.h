// What the wrappers must ask an MPI, and know of it, to count a call's bytes.
#pragma once

#include "recorder/mpi/wrappers.h"

/// What mpi.h fixes differently in Open MPI and in MPICH, whose ABI most other MPIs share.
struct mpi_constants {
  bool has_int_handles;
  word in_place, status_ignore;
  int proc_null, root;
  int cartesian, graph;
  int source_in_status;  ///< Which int of a status is MPI_SOURCE. MPI_TAG is the next.
};

struct mpi_library {
  void const* base;  ///< Where it is loaded.
  struct mpi_library const* earlier;
  struct mpi_constants constants;
  word byte;  ///< MPI_BYTE
  int (*type_size)(word type, int64_t* bytes);
  int (*get_elements)(word status, word type, int64_t* count);
  int (*comm_rank)(word comm, int* rank);
  int (*comm_size)(word comm, int* size);
  int (*comm_remote_size)(word comm, int* size);
  int (*comm_test_inter)(word comm, int* is_inter);
  int (*topo_test)(word comm, int* topology);
  int (*cartdim_get)(word comm, int* dimensions);
  int (*cart_shift)(word comm, int dimension, int steps, int* below, int* above);
  int (*graph_neighbors_count)(word comm, int rank, int* count);
  int (*dist_graph_neighbors_count)(word comm, int* sources, int* destinations, int* is_weighted);
};

/// The MPI that `function` is part of. Null for any other module, such as another tool or a serial
/// stand-in, whose handles may mean nothing to an MPI that is loaded beside it.
struct mpi_library const* mpi_library_of(void const* function);
