// Ways to reach MPI other than a plain call. A macro chooses one.
#include <dlfcn.h>
#include <mpi.h>
#include <nvtx3/nvToolsExt.h>

#include <cstdio>

#ifdef OWN_WRAPPER
int MPI_Barrier(MPI_Comm comm) {
  std::fputs("own barrier\n", stderr);
  return PMPI_Barrier(comm);
}
#endif

int main(int argc, char** argv) {
#ifdef HANDLE
  Dl_info place{};
  dladdr(reinterpret_cast<void*>(&MPI_Comm_rank), &place);
  void* const mpi = dlopen(place.dli_fname, RTLD_NOW);
  reinterpret_cast<decltype(&MPI_Init)>(dlsym(mpi, "MPI_Init"))(&argc, &argv);
  return reinterpret_cast<decltype(&MPI_Finalize)>(dlsym(mpi, "MPI_Finalize"))();
#else
  MPI_Init(&argc, &argv);
#if defined(FROM_GROUP)
  MPI_Group all;
  MPI_Comm made;
  MPI_Comm_group(MPI_COMM_WORLD, &all);
  MPI_Comm_create_from_group(all, "tag", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &made);
#elif defined(SPAWN)
  MPI_Comm others;
  MPI_Comm_get_parent(&others);
  if (others == MPI_COMM_NULL) {
    MPI_Comm_spawn(argv[0], MPI_ARGV_NULL, 2, MPI_INFO_NULL, 0, MPI_COMM_WORLD, &others,
                   MPI_ERRCODES_IGNORE);
  } else {
    nvtxRangePushA("worker");
    nvtxRangePop();
  }
  MPI_Comm_disconnect(&others);
#else
  MPI_Barrier(MPI_COMM_WORLD);
#endif
  return MPI_Finalize();
#endif
}
