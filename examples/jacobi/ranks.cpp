// The only file that knows MPI. No return code is tested, as MPI's default is to end the job.
#include "jacobi/ranks.hpp"

#include <algorithm>
#include <cstdlib>

#include "common/messages.hpp"

#if JACOBI_HAS_MPI
#include <mpi.h>

#include <x3d2/nvtx.hpp>

#include "jacobi/backend.hpp"
#endif

namespace jacobi {
namespace {

// For a build without MPI, or a launcher that belongs to another MPI than the build's.
void warn_if_launched_as_one_of_many() {
  for (char const* name : {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"}) {
    char const* const size = std::getenv(name);
    if (size == nullptr || std::atoi(size) < 2) continue;
    examples::say("jacobi", std::string{"warning: "} + name + " is " + size +
                                ", but MPI joins no ranks here, so each solves the whole grid");
    return;
  }
}

}  // namespace

#if JACOBI_HAS_MPI

namespace nvtx = x3d2::nvtx;

namespace {

// MPI_Init without a launcher starts a daemon, which is slow and fails on some login nodes.
bool started_by_launcher() {
  auto const names = {"OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK", "PALS_RANKID"};
  return std::any_of(names.begin(), names.end(),
                     [](char const* name) { return std::getenv(name) != nullptr; });
}

// In pieces, since MPI counts in int.
void send_and_receive(double const* outgoing, int to, double* incoming, int from, index_t count) {
  constexpr index_t piece = index_t{1} << 27;
  for (index_t done = 0; done < count; done += piece) {
    int const length = static_cast<int>(std::min(piece, count - done));
    MPI_Sendrecv(outgoing + done, to == MPI_PROC_NULL ? 0 : length, MPI_DOUBLE, to, 0,
                 incoming + done, from == MPI_PROC_NULL ? 0 : length, MPI_DOUBLE, from, 0,
                 MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  }
}

}  // namespace

ranks::ranks(int& argc, char**& argv) : started_{started_by_launcher()} {
  if (!started_) {
    warn_if_launched_as_one_of_many();
    return;
  }
  int provided = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
  MPI_Comm_size(MPI_COMM_WORLD, &size_);
  MPI_Comm host{};
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, rank_, MPI_INFO_NULL, &host);
  MPI_Comm_rank(host, &local_rank_);
  MPI_Comm_size(host, &local_size_);
  MPI_Comm_free(&host);
  if (size_ == 1) warn_if_launched_as_one_of_many();
}

ranks::~ranks() {
  if (started_) MPI_Finalize();
}

// Rows travel through host memory, so any MPI will do, CUDA-aware or not.
void ranks::exchange_halos(backend& grid, slab const& mine, int depth, double* staging) {
  if (size_ == 1) return;
  index_t const count = depth * mine.nx;
  double* const outgoing = staging;
  double* const incoming = staging + count;
  int const above = rank_ > 0 ? rank_ - 1 : MPI_PROC_NULL;
  int const below = rank_ < size_ - 1 ? rank_ + 1 : MPI_PROC_NULL;
  index_t const neighbours = above == MPI_PROC_NULL || below == MPI_PROC_NULL ? 1 : 2;
  nvtx::scoped_range range{"halo_exchange",
                           nvtx::bytes{neighbours * count * index_t{sizeof(double)}}};

  auto const shift = [&](index_t sent_row, int to, index_t received_row, int from) {
    if (to != MPI_PROC_NULL) grid.read_rows({sent_row, depth}, outgoing);
    send_and_receive(outgoing, to, incoming, from, count);
    if (from != MPI_PROC_NULL) grid.write_rows({received_row, depth}, incoming);
  };
  shift(mine.updated.first, above, mine.updated.end(), below);
  shift(mine.updated.end() - depth, below, mine.updated.first - depth, above);
}

double ranks::largest_residual(double mine) {
  if (size_ == 1) return mine;
  nvtx::scoped_range range{"residual_reduction"};
  MPI_Allreduce(MPI_IN_PLACE, &mine, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  return mine;
}

bool ranks::all(bool mine) {
  if (size_ > 1) MPI_Allreduce(MPI_IN_PLACE, &mine, 1, MPI_C_BOOL, MPI_LAND, MPI_COMM_WORLD);
  return mine;
}

void ranks::barrier() {
  if (size_ > 1) MPI_Barrier(MPI_COMM_WORLD);
}

void ranks::send_to_root(int owner, double* values, index_t count) {
  if (owner == 0) return;
  if (rank_ == owner) send_and_receive(values, 0, values, MPI_PROC_NULL, count);
  if (is_root()) send_and_receive(values, MPI_PROC_NULL, values, owner, count);
}

void ranks::end_job(int status) {
  if (size_ > 1) MPI_Abort(MPI_COMM_WORLD, status);
}

#else

ranks::ranks(int&, char**&) { warn_if_launched_as_one_of_many(); }
ranks::~ranks() = default;
void ranks::exchange_halos(backend&, slab const&, int, double*) {}
double ranks::largest_residual(double mine) { return mine; }
bool ranks::all(bool mine) { return mine; }
void ranks::barrier() {}
void ranks::send_to_root(int, double*, index_t) {}
void ranks::end_job(int) {}

#endif

}  // namespace jacobi
