// rank_scenes SCENE: MPI programs whose diagnosis is known. diagnoses_benchmark.py has the answers.
#include <mpi.h>

#include <array>
#include <thread>
#include <vector>

#include "scenes.hpp"

namespace {

int rank = 0, ranks = 0;

void meet() { MPI_Barrier(MPI_COMM_WORLD); }
void send(int to) { MPI_Send(&rank, 1, MPI_INT, to, 0, MPI_COMM_WORLD); }

int receive(int from) {
  int sender = 0;
  MPI_Recv(&sender, 1, MPI_INT, from, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  return sender;
}

void solve(double units) {
  range const open{"step"};
  work("solve", units);
  meet();
}

void last_rank_takes(double times) {
  steps(20, [=](int) { solve(rank == ranks - 1 ? 6 * times : 6); });
}

void without_ranges(double times) {
  steps(20, [=](int) { compute(rank == 1 ? 6 * times : 6), meet(); });
}

// Rank 0 collects 15 results from each worker.
void workers(double second_takes, bool polls) {
  if (rank != 0)
    return steps(15, [=](int) { work("task", rank == 2 ? 6 * second_takes : 6), send(0); });
  range const open{"collect"};
  steps(15 * (ranks - 1), [=](int) {
    for (int has_come = 0; polls && has_come == 0; usleep(200)) {
      MPI_Iprobe(MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &has_come, MPI_STATUS_IGNORE);
    }
    receive(MPI_ANY_SOURCE);
  });
}

void wait_by_testing(unsigned microseconds) {
  steps(20, [=](int) {
    work("solve", rank == 1 ? 15 : 5);
    range const open{"wait"};
    MPI_Request request{};
    MPI_Ibarrier(MPI_COMM_WORLD, &request);
    for (int done = 0; MPI_Test(&request, &done, MPI_STATUS_IGNORE), done == 0;) {
      if (microseconds != 0) usleep(microseconds);
    }
    MPI_Wait(&request, MPI_STATUS_IGNORE);
  });
}

void overlaps_by_testing() {
  steps(20, [](int) {
    MPI_Request request{};
    MPI_Ibarrier(MPI_COMM_WORLD, &request);
    int done = 0;
    steps(20, [&](int) { work("solve", 0.5), MPI_Test(&request, &done, MPI_STATUS_IGNORE); });
    MPI_Wait(&request, MPI_STATUS_IGNORE);
  });
}

template <class Write>
void checkpoints(Write write) {
  steps(30, [=](int step) {
    solve(8);
    if (step % 10 != 9) return;
    range const open{"checkpoint"};
    write();
    meet();
  });
}

void serial_phase(double units) {
  checkpoints([=] { compute(rank == 0 ? units : 0.01); });
}

void writes_a_file(bool all_write) {
  MPI_File file{};
  MPI_File_open(MPI_COMM_WORLD, "scene.dat",
                MPI_MODE_CREATE | MPI_MODE_WRONLY | MPI_MODE_DELETE_ON_CLOSE, MPI_INFO_NULL, &file);
  constexpr int bytes = 1 << 20;
  std::vector<char> const data(bytes, 1);
  MPI_Offset const place = MPI_Offset{rank} * bytes;
  checkpoints([&] {
    if (all_write)
      MPI_File_write_at_all(file, place, data.data(), bytes, MPI_BYTE, MPI_STATUS_IGNORE);
    if (all_write || rank != 0) return;
    // For a set time, since disks and their caches differ so much.
    for (double const end = MPI_Wtime() + 0.1; MPI_Wtime() < end;) {
      MPI_File_write_at(file, place, data.data(), bytes, MPI_BYTE, MPI_STATUS_IGNORE);
    }
  });
  MPI_File_close(&file);
}

void pipeline(double middle_takes) {
  constexpr std::array stages{"read", "filter", "store"};
  steps(40, [&](int) {
    if (rank > 0) receive(rank - 1);
    work(stages.at(static_cast<unsigned>(rank)), rank == 1 ? 3 * middle_takes : 3);
    if (rank < ranks - 1) send(rank + 1);
  });
}

void slow_master() {
  steps(30, [](int) {
    if (rank != 0) return receive(0), work("task", 2);
    for (int worker = 1; worker < ranks; ++worker) work("prepare", 4), send(worker);
  });
}

void transfers_of_two_sizes() {
  std::vector<char> out(8 << 20, 1), in(out.size());
  steps(120, [&](int step) {
    int const bytes = step % 2 == 0 ? 8 : static_cast<int>(out.size());
    work("solve", 1);
    MPI_Sendrecv(out.data(), bytes, MPI_BYTE, 1 - rank, 0, in.data(), bytes, MPI_BYTE, 1 - rank, 0,
                 MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  });
}

void ping_pong() {
  steps(20'000, [](int) { rank == 0 ? (send(1), receive(1)) : (receive(0), send(0), 0); });
}

void background_writer() {
  std::thread writer{[] { rest("write", rank == 0 ? 200 : 0); }};
  steps(40, [](int) { solve(6); });
  writer.join();
}

void slower_rank_starts_later() {
  if (rank == 1) work("mesh", 150);
  steps(rank == 1 ? 30 : 300, [](int) { work("solve", rank == 1 ? 5 : 1); });
}

std::initializer_list<scene> const scenes{
    {"three_times", [] { last_rank_takes(3); }},
    {"twice", [] { last_rank_takes(2); }},
    {"three_times_without_ranges", [] { without_ranges(3); }},
    {"slow_worker", [] { workers(3, false); }},
    {"slow_worker_and_polling_master", [] { workers(3, true); }},
    {"waits_by_test_and_sleep", [] { wait_by_testing(300); }},
    {"waits_by_test_alone", [] { wait_by_testing(0); }},
    {"one_writes_by_mpi", [] { writes_a_file(false); }},
    {"one_is_blocked", [] { checkpoints([] { usleep(rank == 0 ? 80'000 : 0); }); }},
    {"long_serial_phase", [] { serial_phase(80); }},
    {"short_serial_phase", [] { serial_phase(28); }},
    {"output_at_the_end", [] { last_rank_takes(1), work("output", rank == 0 ? 200 : 1); }},
    {"slow_stage", [] { pipeline(3); }},
    {"slow_master", slow_master},
    {"slow_rank_changes",
     [] { steps(30, [](int step) { solve(step % ranks == rank ? 16 : 4); }); }},
    {"all_ranks_grow", [] { steps(60, [](int step) { solve(2 + 0.15 * step); }); }},

    {"even", [] { last_rank_takes(1); }},
    {"even_without_ranges", [] { without_ranges(1); }},
    {"master_and_workers", [] { workers(1, false); }},
    {"polling_master", [] { workers(1, true); }},
    {"overlaps_by_testing", overlaps_by_testing},
    {"pipeline", [] { pipeline(1); }},
    {"all_write_by_mpi", [] { writes_a_file(true); }},
    {"all_are_blocked", [] { checkpoints([] { usleep(40'000); }); }},
    {"one_sets_up", [] { work("set_up", rank == 0 ? 120 : 1), meet(), last_rank_takes(1); }},
    {"steps_vary_together", [] { steps(30, [](int step) { solve(step % 2 == 0 ? 12 : 3); }); }},
    {"coupled_models",
     [] { steps(20, [](int) { work(rank == 0 ? "ocean" : "ice", 10), meet(); }); }},
    {"transfers_of_two_sizes", transfers_of_two_sizes},
    {"ping_pong", ping_pong},
    {"background_writer", background_writer},
    {"slower_rank_starts_later", slower_rank_starts_later},
};

}  // namespace

int main(int argc, char** argv) {
  int provided = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  int const status = play(scenes, argv[1]);
  MPI_Finalize();
  return status;
}
