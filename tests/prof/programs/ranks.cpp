// An MPI job in which rank 1 does more work, and then may abort or leave the others waiting.
#include <mpi.h>
#include <nvtx3/nvToolsExt.h>
#include <unistd.h>

#include <cstdio>
#include <string>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  std::string const ending = argc > 1 ? argv[1] : "finish";
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  for (int step = 0; step < 5; ++step) {
    nvtxRangePushA("work");
    usleep(rank == 1 ? 50'000 : 1000);
    nvtxRangePop();
  }
  if (ending != "finish") {
    nvtxRangePushA(rank == 1 ? "checkpoint" : "step");
    if (rank != 1) nvtxRangePushA("halo_wait");
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == 1 && ending == "abort") MPI_Abort(MPI_COMM_WORLD, 3);
    if (rank == 1) std::puts("ready");
    std::fflush(stdout);
    sleep(120);
  }
  MPI_Finalize();
}
