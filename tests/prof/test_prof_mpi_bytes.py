"""The messages of MPI calls: their number, their bytes and their rate."""

import collections

from harness import MPI_SETTINGS, nsys_command, nsys_stats, run
from profiling import cells, events, load, prof, reported

INT = 4
# What each of the three ranks sends and receives, as a list of sizes in ints.
EXPECTED = {
    "point_to_point": {
        "Send": ([6], [], []),
        "Recv": ([], [6], []),
        "Sendrecv": ([5, 7, 2], [6, 5, 2], [7, 6]),
        "Irecv": ([9],) * 3,
        "Isend": ([7],) * 3,
    },
    "collectives": {
        "Bcast": ([11], [11] * 4, [11]),
        "Reduce": ([13], [13] * 4, [13]),
        "Allreduce": ([17] * 6,) * 3,
        "Scan": ([19] * 4,) * 3,
        "Exscan": ([19] * 2,) * 3,
        "Gather": ([3], [3] * 4, [3]),
        "Scatter": ([3], [3] * 4, [3]),
        "Gatherv": ([3], [5, 3, 5, 7], [7]),
        "Scatterv": ([3], [5, 3, 5, 7], [7]),
        "Allgather": ([3] * 6,) * 3,
        "Allgatherv": tuple([own] * 3 + [3, 5, 7] for own in (3, 5, 7)),
        "Alltoall": ([2] * 6,) * 3,
        "Alltoallv": ([1, 2, 3] * 2, [2, 3, 4] * 2, [3, 4, 5] * 2),
        "Alltoallw": ([1 / INT, 2, 3] * 2, [2, 3 / INT, 4] * 2, [3, 4, 5 / INT] * 2),
        "Reduce_scatter": tuple([own] * 3 + [3, 5, 7] for own in (3, 5, 7)),
        "Reduce_scatter_block": ([3] * 6,) * 3,
        "Iallreduce": ([23] * 6,) * 3,
    },
    "in_place": {
        "Bcast": ([11], [11] * 4, [11]),
        "Reduce": ([13], [13] * 2, [13]),
        "Allreduce": ([17] * 4,) * 3,
        "Scan": ([19] * 2,) * 3,
        "Exscan": ([19] * 2,) * 3,
        "Gather": ([3], [3] * 2, [3]),
        "Scatter": ([3], [3] * 2, [3]),
        "Gatherv": ([3], [3, 7], [7]),
        "Scatterv": ([3], [3, 7], [7]),
        "Allgather": ([3] * 4,) * 3,
        "Allgatherv": ([3, 3, 5, 7], [5, 5, 3, 7], [7, 7, 3, 5]),
        "Alltoall": ([2] * 4,) * 3,
        "Alltoallv": ([2, 3] * 2, [2, 4] * 2, [3, 4] * 2),
        "Alltoallw": ([2, 3] * 2, [2, 4] * 2, [3, 4] * 2),
        "Reduce_scatter": ([3, 3, 5, 7], [5, 5, 3, 7], [7, 7, 3, 5]),
        "Reduce_scatter_block": ([3] * 4,) * 3,
        "Iallreduce": ([23] * 4,) * 3,
    },
    "between_groups": {
        "Bcast": ([2, 2], [2], [2]),
        "Gather": ([1], [1], []),
        "Allreduce": ([1] * 4, [1] * 2, [1] * 2),
    },
    "neighbours": {
        "Neighbor_alltoall": ([2] * 2, [2] * 4, [2] * 2),
        "Neighbor_alltoallv": ([5, 7], [5], [7]),
        "Neighbor_allgather": ([1] * 4,) * 3,
    },
    "others": {
        "Sendrecv_replace": ([4, 4],) * 3,
        "Issend": ([6],) * 3,
        "Mrecv": ([6],) * 3,
        "Put": ([9],) * 3,
        "File_write_at_all_begin": ([10],) * 3,
        "File_read": ([5],) * 3,
    },
}


def test_each_pattern_of_messages(mpi):
    files, _ = mpi.profile(3, [mpi.build("messages.cpp"), *EXPECTED])
    for rank, file in enumerate(files):
        ranges = load(file)["ranges"]
        found = {
            tuple(row["path"]): [row["values"][key] for key in ("count", "sum", "min", "max")]
            for row in ranges
            if "values" in row
        }
        assert found == {
            (part, f"MPI_{call}"): [len(ints), *(INT * of(ints) for of in (sum, min, max))]
            for part, calls in EXPECTED.items()
            for call, by_rank in calls.items()
            if (ints := by_rank[rank])
        }
        timed = {row["path"][-1] for row in ranges}
        assert {f"MPI_File_{c}" for c in ("preallocate", "set_atomicity", "seek_shared")} <= timed


def test_the_summary_has_the_mean_message_and_the_rate(mpis):
    mpi = mpis["mpich"]
    command = [mpi.build("messages.cpp"), "point_to_point", "collectives"]
    files, _ = mpi.profile(3, command, ("--mpi", "--trace", "t.json"))
    table, summary = reported(files[0])
    total, message, rate = cells(summary, "MPI_Allreduce@MPI")[-3:]
    assert (total, message) == ("408 bytes", "68 B")
    number, unit, _ = rate.split()
    seconds = int(table["MPI:MPI_Allreduce"]["Total Time (ns)"]) / 1e9
    per_second = float(number) * {"B/s": 1, "kB/s": 1e3, "MB/s": 1e6, "GB/s": 1e9}[unit]
    assert abs(per_second * seconds / 408 - 1) < 0.01
    assert cells(summary, "MPI_Isend@MPI")[-2:] == ["28 bytes", "28 B"]  # It only starts one.
    assert table["MPI:MPI_Allreduce"]["Payload Total"] == "408"
    assert "1,224 bytes" in prof("report", "--all", *files).stdout
    drawn = {event["name"]: event.get("args") for event in events("t.0.json", "X")}
    assert list(drawn["MPI_Allreduce"].values()) == [408] and not drawn["MPI_Wait"]


def test_the_bytes_are_those_of_nsight_systems(mpis, short_socket_paths):
    mpi = mpis["openmpi"]
    command = [mpi.build("messages.cpp"), "point_to_point", "collectives"]
    under_nsys = nsys_command("r%q{OMPI_COMM_WORLD_RANK}", "mpi")
    run(*mpi.launcher(3), *under_nsys, *command, env=MPI_SETTINGS)
    files, _ = mpi.profile(3, command)
    for rank, file in enumerate(files):
        theirs = collections.Counter()
        for row in nsys_stats(f"r{rank}", "mpi_msg_size_sum"):
            theirs[f"MPI:{row['Name']}"] += int(row["Total Message Volume"])
        table = reported(file)[0]
        ours = {name: int(size) for name, row in table.items() if (size := row["Payload Total"])}
        assert ours == theirs and len(ours) > 15
