// What `run --mpi` adds to a call: ones that return at once, with and without their wrappers.
#include <benchmark/benchmark.h>
#include <dlfcn.h>
#include <mpi.h>

#include <string>

namespace {

// The PMPI names have wrappers too. A search that starts in the MPI's own module passes them by.
template <class Function>
Function* unwrapped(char const* name) {
  Dl_info mpi{};
  dladdr(dlsym(RTLD_NEXT, "PMPI_Comm_rank"), &mpi);
  return reinterpret_cast<Function*>(dlsym(dlopen(mpi.dli_fname, RTLD_LAZY), name));
}

template <class Function, class... Arguments>
void add(std::string const& name, Function* wrapped, Arguments... arguments) {
  for (Function* const call : {wrapped, unwrapped<Function>(name.c_str())}) {
    auto const repeat = [=](benchmark::State& state) {
      for ([[maybe_unused]] auto each : state) call(arguments...);
    };
    // NOLINTNEXTLINE(clang-analyzer-cplusplus.NewDeleteLeaks): the library owns it.
    benchmark::RegisterBenchmark((call == wrapped ? name : "bare " + name).c_str(), repeat)
        ->Iterations(200'000);
  }
}

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  MPI_Request request = MPI_REQUEST_NULL;
  int sent = 0, received = 0;
  add("MPI_Test", MPI_Test, &request, &received, MPI_STATUS_IGNORE);
  add("MPI_Allreduce", MPI_Allreduce, &sent, &received, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  add("MPI_Sendrecv", MPI_Sendrecv, &sent, 1, MPI_INT, 0, 0, &received, 1, MPI_INT, 0, 0,
      MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  benchmark::Initialize(&argc, argv);
  benchmark::RunSpecifiedBenchmarks();
  MPI_Finalize();
}
