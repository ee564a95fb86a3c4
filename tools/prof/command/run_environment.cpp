#include "command/run_environment.hpp"

#include <cstdlib>

#include "formats/numbers.hpp"
#include "system/files.hpp"
#include "system/preload.hpp"

namespace x3d2::prof {
namespace {

fs::path find_recorder() {
  fs::path const here = fs::read_symlink("/proc/self/exe").parent_path();
  for (char const* relative : {X3D2_PROF_INSTALLED_RECORDER, X3D2_PROF_BUILT_RECORDER}) {
    if (fs::exists(here / relative)) return fs::canonical(here / relative);
  }
  throw std::runtime_error{"the recorder is missing: " +
                           (here / X3D2_PROF_INSTALLED_RECORDER).lexically_normal().string()};
}

void preload_mpi_wrappers(fs::path const& recorder) {
  fs::path const wrappers = recorder.parent_path() / X3D2_PROF_MPI_WRAPPERS;
  if (!fs::exists(wrappers)) {
    throw std::runtime_error{"the library for --mpi is missing: " + wrappers.string()};
  }
  // Another MPI tool calls PMPI, so wrappers behind it would miss the calls that it takes.
  preload(wrappers, preload_order::first);
}

}  // namespace

void prepare_environment(run_options const& options, profile& description) {
  constexpr char const* cuda_variable = "CUDA_INJECTION64_PATH";
  fs::path const recorder = find_recorder();
  setenv("NVTX_INJECTION64_PATH", recorder.c_str(), 1);
  description.run.mpi = options.mpi;
  if (options.mpi) preload_mpi_wrappers(recorder);
  if (options.sample) preload(recorder);
  char const* const other = std::getenv(cuda_variable);
  if (other && *other && recorder != other) {
    if (!options.no_gpu) description.note({diagnostic::other_cuda_tool, 0, other});
  } else if (options.no_gpu) {
    unsetenv(cuda_variable);
  } else {
    setenv(cuda_variable, recorder.c_str(), 1);
  }
}

}  // namespace x3d2::prof
