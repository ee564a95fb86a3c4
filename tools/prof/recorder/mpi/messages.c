#include "recorder/mpi/messages.h"

#include <stddef.h>

// NOLINTBEGIN(performance-no-int-to-ptr): the arguments arrive as words.

struct tally {
  struct mpi_library const* mpi;
  struct x3d2_prof_mpi_messages* sum;
};

static void add(struct tally* to, int messages, uint64_t bytes_each) {
  if (messages <= 0) return;
  struct x3d2_prof_mpi_messages* const sum = to->sum;
  if (sum->count == 0 || bytes_each < sum->least_bytes) sum->least_bytes = bytes_each;
  if (bytes_each > sum->most_bytes) sum->most_bytes = bytes_each;
  sum->last_bytes = bytes_each;
  sum->count += (uint64_t)messages;
  sum->bytes += (uint64_t)messages * bytes_each;
}

// Where nothing is moved, the type may be null or garbage.
static void add_buffers(struct tally* to, int messages, word count, word type) {
  int64_t size = 0;
  if (messages > 0 && (int)count > 0) to->mpi->type_size(type, &size);
  add(to, messages, size > 0 ? (uint64_t)size * (uint64_t)(int)count : 0);
}

static bool is_somebody(struct tally const* with, word rank) {
  return (int)rank != with->mpi->constants.proc_null;
}

static void add_received(struct tally* to, word status) {
  int64_t bytes = 0;
  to->mpi->get_elements(status, to->mpi->byte, &bytes);
  if (bytes >= 0) add(to, 1, (uint64_t)bytes);
}

// Nsight Systems counts a swap once, if its halves agree in the rank, the tag and the size.
static void add_sendrecv(struct tally* to, word const a[], word source, word status) {
  add_buffers(to, is_somebody(to, a[3]), a[1], a[2]);
  if (!is_somebody(to, source)) return;
  struct x3d2_prof_mpi_messages const sent = *to->sum;
  add_received(to, status);
  int const* const sender = (int const*)status + to->mpi->constants.source_in_status;
  if (sender[0] == (int)a[3] && sender[1] == (int)a[4] && to->sum->last_bytes == sent.bytes) {
    *to->sum = sent;
  }
}

/// The ranks that this one sends to, or receives from.
struct peers {
  int count;
  int left_out;  ///< This rank if the call is in place, or else -1.
  bool is_grid;  ///< Neighbours in `comm`, of which those past its edges are null.
  word comm;
};

static bool is_peer(struct tally const* with, struct peers among, int index) {
  if (!among.is_grid) return index != among.left_out;
  int sides[2] = {0, 0};
  with->mpi->cart_shift(among.comm, index / 2, 1, &sides[0], &sides[1]);
  return is_somebody(with, (word)sides[index % 2]);
}

static void add_equal(struct tally* to, struct peers among, word count, word type) {
  int messages = among.count - (among.left_out >= 0);
  for (int index = 0; among.is_grid && index < among.count; ++index) {
    messages -= !is_peer(to, among, index);
  }
  add_buffers(to, messages, count, type);
}

static word count_at(word counts, int index) { return (word)((int const*)counts)[index]; }

static word type_at(struct tally const* with, word types, int index) {
  return with->mpi->constants.has_int_handles ? count_at(types, index)
                                              : ((word const*)types)[index];
}

enum typing { one_type, a_type_each };

// A count of zero is how a sparse exchange leaves a rank out, so it is no message.
static void add_varying(struct tally* to, struct peers among, word counts, word types,
                        enum typing typed) {
  for (int index = 0; index < among.count; ++index) {
    if (count_at(counts, index) == 0 || !is_peer(to, among, index)) continue;
    add_buffers(to, 1, count_at(counts, index),
                typed == a_type_each ? type_at(to, types, index) : types);
  }
}

struct group {
  int rank, size;
  bool is_inter, is_in_place;
  struct peers peers;  ///< Of an intercommunicator, the other group.
};

static inline struct group group_of(struct tally const* with, word comm, word maybe_in_place) {
  struct mpi_library const* const mpi = with->mpi;
  int rank = 0, size = 0, is_inter = 0;
  mpi->comm_rank(comm, &rank);
  mpi->comm_size(comm, &size);
  mpi->comm_test_inter(comm, &is_inter);
  int peers = size;
  if (is_inter) mpi->comm_remote_size(comm, &peers);
  bool const is_in_place = maybe_in_place == mpi->constants.in_place;
  int const left_out = is_in_place && !is_inter ? rank : -1;
  return (struct group){rank, size, is_inter, is_in_place, {.count = peers, .left_out = left_out}};
}

/// A call between a root and each rank. An argument means something only on its own side.
struct rooted {
  word buffer, count, type;     ///< Of each rank.
  word root_counts, root_type;  ///< Of the root.
  bool counts_vary;
  word root, comm;
};

static void add_rooted(struct tally* to, struct rooted call) {
  struct group const all = group_of(to, call.comm, call.buffer);
  int const root = (int)call.root;
  bool const is_root = root == (all.is_inter ? to->mpi->constants.root : all.rank);
  if (root >= 0 && !all.is_in_place) add_buffers(to, 1, call.count, call.type);
  if (!is_root) return;
  if (call.counts_vary) {
    add_varying(to, all.peers, call.root_counts, call.root_type, one_type);
  } else {
    add_equal(to, all.peers, call.root_counts, call.root_type);
  }
}

// In place, the arguments for sending mean nothing, and those for receiving serve for both.
static void add_exchange(struct tally* to, enum pattern of, word const a[], struct peers out,
                         struct peers in, bool is_in_place) {
  if (of == pattern_alltoall) {
    add_equal(to, out, a[is_in_place ? 4 : 1], a[is_in_place ? 5 : 2]);
    add_equal(to, in, a[4], a[5]);
  } else if (of == pattern_allgatherv) {
    add_equal(to, out, in.left_out >= 0 ? count_at(a[4], in.left_out) : a[1],
              a[is_in_place ? 6 : 2]);
    add_varying(to, in, a[4], a[6], one_type);
  } else {
    enum typing const typed = of == pattern_alltoallw ? a_type_each : one_type;
    add_varying(to, out, a[is_in_place ? 5 : 1], a[is_in_place ? 7 : 3], typed);
    add_varying(to, in, a[5], a[7], typed);
  }
}

static void add_with_all(struct tally* to, enum pattern of, word const a[], word comm) {
  struct group const all = group_of(to, comm, a[0]);
  add_exchange(to, of, a, all.peers, all.peers, all.is_in_place);
}

static void add_with_neighbors(struct tally* to, enum pattern of, word const a[], word comm) {
  struct mpi_library const* const mpi = to->mpi;
  struct peers in = {.left_out = -1, .comm = comm}, out = in;
  int topology = 0, other = 0;
  mpi->topo_test(comm, &topology);
  if (topology == mpi->constants.cartesian) {
    mpi->cartdim_get(comm, &in.count);
    in.count *= 2;
    in.is_grid = true;
    out = in;
  } else if (topology == mpi->constants.graph) {
    mpi->comm_rank(comm, &other);
    mpi->graph_neighbors_count(comm, other, &in.count);
    out = in;
  } else {
    mpi->dist_graph_neighbors_count(comm, &in.count, &out.count, &other);
  }
  add_exchange(to, of, a, out, in, false);
}

// These have their count and type, and then an operation and the communicator, from a[2] on.
static void add_reduction(struct tally* to, enum pattern of, word const a[]) {
  struct group const all = group_of(to, a[5], a[0]);
  struct peers const own_group = {.count = all.size, .left_out = all.peers.left_out};
  if (of == pattern_reduce_scatter) {
    add_varying(to, own_group, a[2], a[3], one_type);
    add_equal(to, all.peers, count_at(a[2], all.rank), a[3]);
    return;
  }
  // A scan sends to the ranks above and receives from those below.
  int const others = all.size - 1, self = !all.is_in_place;
  int const messages = of == pattern_exscan      ? others
                       : of == pattern_scan      ? others + 2 * self
                       : !all.is_inter           ? 2 * (others + self)
                       : of == pattern_allreduce ? 2 * all.peers.count
                                                 : all.size + all.peers.count;
  add_buffers(to, messages, a[2], a[3]);
}

// NOLINTEND(performance-no-int-to-ptr)

// Zero for a call that has none, or whose arguments say it all.
static int position_of_status(enum pattern of) {
  return of == pattern_receive            ? 6
         : of == pattern_matched_receive  ? 4
         : of == pattern_sendrecv         ? 11
         : of == pattern_sendrecv_replace ? 8
                                          : 0;
}

void ask_for_status(struct mpi_library const* mpi, enum pattern of, word arguments[],
                    struct any_status* spare) {
  int const position = position_of_status(of);
  if (position == 0 || arguments[position] != mpi->constants.status_ignore) return;
  *spare = (struct any_status){{0}};
  arguments[position] = (word)spare;
}

void count_messages(struct mpi_library const* mpi, enum pattern of, word const arguments[],
                    struct x3d2_prof_mpi_messages* sum) {
  *sum = (struct x3d2_prof_mpi_messages){0};
  word const* const a = arguments;
  word const status = a[position_of_status(of)];
  struct tally all = {mpi, sum};
  struct tally* const to = &all;
  switch (of) {
    case pattern_none:
      break;
    case pattern_one_peer:
      add_buffers(to, is_somebody(to, a[3]), a[1], a[2]);
      break;
    case pattern_buffer:
      add_buffers(to, 1, a[1], a[2]);
      break;
    case pattern_receive:
      if (is_somebody(to, a[3])) add_received(to, status);
      break;
    case pattern_matched_receive:
      add_received(to, status);
      break;
    case pattern_sendrecv:
    case pattern_sendrecv_replace:
      add_sendrecv(to, a, a[of == pattern_sendrecv ? 8 : 5], status);
      break;
    case pattern_file:
      add_buffers(to, 1, a[2], a[3]);
      break;
    case pattern_file_at:
      add_buffers(to, 1, a[3], a[4]);
      break;
    case pattern_bcast:
      add_rooted(to, (struct rooted){0, a[1], a[2], a[1], a[2], false, a[3], a[4]});
      break;
    case pattern_reduce:
      add_rooted(to, (struct rooted){a[0], a[2], a[3], a[2], a[3], false, a[5], a[6]});
      break;
    case pattern_gather:
      add_rooted(to, (struct rooted){a[0], a[1], a[2], a[4], a[5], false, a[6], a[7]});
      break;
    case pattern_gatherv:
      add_rooted(to, (struct rooted){a[0], a[1], a[2], a[4], a[6], true, a[7], a[8]});
      break;
    case pattern_scatter:
      add_rooted(to, (struct rooted){a[3], a[4], a[5], a[1], a[2], false, a[6], a[7]});
      break;
    case pattern_scatterv:
      add_rooted(to, (struct rooted){a[4], a[5], a[6], a[1], a[3], true, a[7], a[8]});
      break;
    case pattern_allreduce:
    case pattern_reduce_scatter:
    case pattern_reduce_scatter_block:
    case pattern_scan:
    case pattern_exscan:
      add_reduction(to, of, a);
      break;
    case pattern_alltoall:
      add_with_all(to, of, a, a[6]);
      break;
    case pattern_allgatherv:
      add_with_all(to, of, a, a[7]);
      break;
    case pattern_alltoallv:
    case pattern_alltoallw:
      add_with_all(to, of, a, a[8]);
      break;
    case pattern_neighbor_alltoall:
      add_with_neighbors(to, pattern_alltoall, a, a[6]);
      break;
    case pattern_neighbor_allgatherv:
      add_with_neighbors(to, pattern_allgatherv, a, a[7]);
      break;
    case pattern_neighbor_alltoallv:
      add_with_neighbors(to, pattern_alltoallv, a, a[8]);
      break;
    case pattern_neighbor_alltoallw:
      add_with_neighbors(to, pattern_alltoallw, a, a[8]);
      break;
  }
}
