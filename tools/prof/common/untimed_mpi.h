// Empty files that the MPI wrappers leave in the live folder, for calls that they could not time.
#pragma once

#define X3D2_PROF_MPI_FILE_PREFIX "mpi-"
#define X3D2_PROF_MPI_BYPASSED_FILE X3D2_PROF_MPI_FILE_PREFIX "bypassed"
#define X3D2_PROF_MPI_LARGE_COUNTS_FILE X3D2_PROF_MPI_FILE_PREFIX "large-counts"
