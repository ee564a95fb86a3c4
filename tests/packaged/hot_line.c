/* Rank 1 computes for a second in one line, while any other waits for it. */
#include <nvtx3/nvToolsExt.h>
#include <time.h>

#ifdef WITH_MPI
#include <mpi.h>
#endif

static volatile double sum;

static void compute(void) {
  for (clock_t const start = clock(); clock() - start < CLOCKS_PER_SEC / 5;) {
    for (int index = 0; index < 1000000; ++index) sum += index; /* the hot line */
  }
}

int main(void) {
  int rank = 1;
#ifdef WITH_MPI
  MPI_Init(NULL, NULL);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
#endif
  for (int step = 0; step < 5; ++step) {
    nvtxRangePushA("step");
    if (rank == 1) compute();
#ifdef WITH_MPI
    MPI_Barrier(MPI_COMM_WORLD);
#endif
    nvtxRangePop();
  }
#ifdef WITH_MPI
  MPI_Finalize();
#endif
  return 0;
}
