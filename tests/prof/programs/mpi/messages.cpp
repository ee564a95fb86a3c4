// Calls of every pattern of messages, on three ranks. The argument chooses which.
#include <mpi.h>
#include <nvtx3/nvToolsExt.h>

#include <array>
#include <string_view>

namespace {

constexpr int ranks = 3;
using per_rank = std::array<int, ranks>;

std::array<int, 1000> sent, received;
int* const out = sent.data();
int* const in = received.data();
constexpr per_rank counts{3, 5, 7}, places{0, 100, 200};

void point_to_point(MPI_Comm all, int rank) {
  int const next = (rank + 1) % ranks, previous = (rank + ranks - 1) % ranks;
  MPI_Datatype spread;  // 12 bytes, in an extent of 44.
  MPI_Type_vector(3, 1, 5, MPI_INT, &spread);
  MPI_Type_commit(&spread);
  if (rank == 0) MPI_Send(out, 2, spread, 1, 0, all);
  if (rank == 1) MPI_Recv(in, 100, MPI_INT, MPI_ANY_SOURCE, 0, all, MPI_STATUS_IGNORE);
  MPI_Type_free(&spread);
  MPI_Send(out, 3, MPI_INT, MPI_PROC_NULL, 0, all);
  MPI_Recv(in, 3, MPI_INT, MPI_PROC_NULL, 0, all, MPI_STATUS_IGNORE);
  MPI_Status status;
  MPI_Sendrecv(out, 5 + rank, MPI_INT, next, 1, in, 100, MPI_INT, previous, 1, all, &status);
  if (rank < 2) {
    MPI_Sendrecv(out, 2, MPI_INT, 1 - rank, 3, in, 100, MPI_INT, MPI_ANY_SOURCE, 3, all,
                 MPI_STATUS_IGNORE);
  }
  std::array<MPI_Request, 2> requests{};
  MPI_Irecv(in, 9, MPI_INT, previous, 2, all, &requests[0]);
  MPI_Isend(out, 7, MPI_INT, next, 2, all, &requests[1]);
  MPI_Waitall(2, requests.data(), MPI_STATUSES_IGNORE);
}

// What means nothing on a rank is null there.
void collectives(MPI_Comm all, int rank, bool in_place) {
  constexpr int root = 1;
  bool const is_root = rank == root;
  auto const type_if = [](bool matters) { return matters ? MPI_INT : MPI_DATATYPE_NULL; };
  void const* const from = in_place ? MPI_IN_PLACE : out;
  void const* const gathered = is_root ? from : out;
  void* const scattered = is_root && in_place ? MPI_IN_PLACE : in;
  MPI_Datatype own = type_if(!in_place), leaf = type_if(!in_place || !is_root);
  int const* const at_root = is_root ? counts.data() : nullptr;
  int const mine = counts.at(static_cast<std::size_t>(rank));
  per_rank const both_ways{1 + rank, 2 + rank, 3 + rank};

  MPI_Bcast(out, 11, MPI_INT, root, all);
  MPI_Reduce(gathered, in, 13, MPI_INT, MPI_SUM, root, all);
  MPI_Allreduce(from, in, 17, MPI_INT, MPI_SUM, all);
  MPI_Scan(from, in, 19, MPI_INT, MPI_SUM, all);
  MPI_Exscan(out, in, 19, MPI_INT, MPI_SUM, all);
  MPI_Gather(gathered, 3, leaf, in, 3, type_if(is_root), root, all);
  MPI_Scatter(out, 3, type_if(is_root), scattered, 3, leaf, root, all);
  MPI_Gatherv(gathered, mine, leaf, in, at_root, places.data(), type_if(is_root), root, all);
  MPI_Scatterv(out, at_root, places.data(), type_if(is_root), scattered, mine, leaf, root, all);
  MPI_Allgather(from, 3, own, in, 3, MPI_INT, all);
  MPI_Allgatherv(from, mine, own, in, counts.data(), places.data(), MPI_INT, all);
  MPI_Alltoall(from, 2, own, in, 2, MPI_INT, all);
  MPI_Alltoallv(from, in_place ? nullptr : both_ways.data(), places.data(), own, in,
                both_ways.data(), places.data(), MPI_INT, all);
  std::array<MPI_Datatype, ranks> types{MPI_INT, MPI_INT, MPI_INT};
  types.at(static_cast<std::size_t>(rank)) = MPI_CHAR;
  MPI_Alltoallw(from, both_ways.data(), places.data(), types.data(), in, both_ways.data(),
                places.data(), types.data(), all);
  MPI_Reduce_scatter(from, in, counts.data(), MPI_INT, MPI_SUM, all);
  MPI_Reduce_scatter_block(from, in, 3, MPI_INT, MPI_SUM, all);
  MPI_Request request;
  MPI_Iallreduce(from, in, 23, MPI_INT, MPI_SUM, all, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
}

void between_groups(MPI_Comm all, int rank) {
  MPI_Comm half, both;
  MPI_Comm_split(all, rank == 0, 0, &half);
  MPI_Intercomm_create(half, 0, all, rank == 0 ? 1 : 0, 0, &both);
  int const root = rank == 0 ? MPI_ROOT : 0;
  MPI_Bcast(out, 2, MPI_INT, root, both);
  MPI_Gather(out, 1, MPI_INT, in, 1, MPI_INT,
             rank == 0   ? 0
             : rank == 1 ? MPI_ROOT
                         : MPI_PROC_NULL,
             both);
  MPI_Allreduce(out, in, 1, MPI_INT, MPI_SUM, both);
  for (MPI_Comm* made : {&both, &half}) MPI_Comm_free(made);
}

void neighbours(MPI_Comm all, int rank) {
  MPI_Comm line, star, ring;
  int const is_periodic = 0;
  MPI_Cart_create(all, 1, &ranks, &is_periodic, 0, &line);
  MPI_Neighbor_alltoall(out, 2, MPI_INT, in, 2, MPI_INT, line);

  std::array<int, 2> const rim{1, 2};  // Rank 0 sends to these.
  int const hub = 0;
  MPI_Dist_graph_create_adjacent(all, rank != 0, &hub, MPI_UNWEIGHTED, rank == 0 ? 2 : 0,
                                 rim.data(), MPI_UNWEIGHTED, MPI_INFO_NULL, 0, &star);
  MPI_Neighbor_alltoallv(out, &counts[1], places.data(), MPI_INT, in,
                         &counts.at(static_cast<std::size_t>(rank)), places.data(), MPI_INT, star);

  per_rank const ends{2, 4, 6};
  std::array const edges{1, 2, 0, 2, 0, 1};
  MPI_Graph_create(all, ranks, ends.data(), edges.data(), 0, &ring);
  MPI_Neighbor_allgather(out, 1, MPI_INT, in, 1, MPI_INT, ring);
  for (MPI_Comm* made : {&line, &star, &ring}) MPI_Comm_free(made);
}

void others(MPI_Comm all, int rank) {
  int const next = (rank + 1) % ranks, previous = (rank + ranks - 1) % ranks;
  MPI_Sendrecv_replace(in, 4, MPI_INT, next, 0, previous, 0, all, MPI_STATUS_IGNORE);
  MPI_Message message;
  MPI_Request request;
  MPI_Issend(out, 6, MPI_INT, next, 1, all, &request);
  MPI_Mprobe(previous, 1, all, &message, MPI_STATUS_IGNORE);
  MPI_Mrecv(in, 100, MPI_INT, &message, MPI_STATUS_IGNORE);
  MPI_Wait(&request, MPI_STATUS_IGNORE);

  MPI_Win window;
  int* exposed = nullptr;
  MPI_Win_allocate(64, 4, MPI_INFO_NULL, all, static_cast<void*>(&exposed), &window);
  MPI_Win_fence(0, window);
  MPI_Put(out, 9, MPI_INT, next, 0, 9, MPI_INT, window);
  MPI_Win_fence(0, window);
  MPI_Win_free(&window);

  MPI_File file;
  MPI_File_open(all, "messages.bin", MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file);
  MPI_File_preallocate(file, 4096);
  MPI_File_set_atomicity(file, 0);
  MPI_File_seek_shared(file, 0, MPI_SEEK_SET);
  MPI_File_write_at_all_begin(file, MPI_Offset{100} * rank, out, 10, MPI_INT);
  MPI_File_write_at_all_end(file, out, MPI_STATUS_IGNORE);
  MPI_File_read(file, in, 5, MPI_INT, MPI_STATUS_IGNORE);
  MPI_File_close(&file);
}

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  for (int index = 1; index < argc; ++index) {
    std::string_view const part = argv[index];
    nvtxRangePushA(argv[index]);
    if (part == "point_to_point") point_to_point(MPI_COMM_WORLD, rank);
    if (part == "collectives") collectives(MPI_COMM_WORLD, rank, false);
    if (part == "in_place") collectives(MPI_COMM_WORLD, rank, true);
    if (part == "between_groups") between_groups(MPI_COMM_WORLD, rank);
    if (part == "neighbours") neighbours(MPI_COMM_WORLD, rank);
    if (part == "others") others(MPI_COMM_WORLD, rank);
    nvtxRangePop();
  }
  MPI_Finalize();
}
