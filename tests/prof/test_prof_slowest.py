"""`Slowest rank:` and `Slowest thread:` on real runs, uneven and even, also beside a busy loop."""

import contextlib
import os
import re
import subprocess
from pathlib import Path

import pytest
from harness import MPI_SETTINGS, program, tool
from profiling import MS, actor, cells, load, prof, record, rows

HINT = "x3d2-prof run --mpi"


@contextlib.contextmanager
def crowded(core):
    """Two busy loops on one core."""
    loop = [tool("taskset"), "-c", str(core), "sh", "-c", "while :; do :; done"]
    with subprocess.Popen(loop) as one, subprocess.Popen(loop) as other:
        try:
            yield
        finally:
            one.kill()
            other.kill()


def test_the_slowest_rank_is_named_though_waiting_evens_out_the_totals(mpi):
    files, _ = mpi.profile(3, [mpi.build("uneven.cpp"), 10, 10, 10, 50])
    summary = prof("report", *files).stdout
    assert re.search(r"^Slowest rank: 2\. It works for .* in transport, .* loses ", summary, re.M)
    assert summary.index("Slowest rank") < summary.index("Work per rank") and HINT not in summary
    assert cells(summary, "transport")[5] == "rank 2"
    assert cells(summary, "MPI_Barrier@MPI")[:6] == ["3", "-", "-", "-", "-", "-"]
    waited = [rows(load(file))["transport > halo > MPI_Barrier@MPI"]["total_ns"] for file in files]
    assert waited[2] < min(waited[:2])

    prof("merge", *files, "--output", "job.json")
    finding = re.search("Slowest rank.*", summary)[0]
    assert finding in prof("report", "--flat", "job.json").stdout


def test_the_launcher_may_come_after_the_profiler(mpi):
    command = [*mpi.launcher(2), mpi.build("uneven.cpp"), 10, 50, 5]
    assert "\nSlowest rank: 0." in record(command, "--mpi", env=MPI_SETTINGS)[1]


def test_without_the_flag_the_table_names_the_rank_and_the_summary_the_flag(mpi):
    files, printed = mpi.profile(2, [mpi.build("uneven.cpp"), 5, 2, 40], flags=())
    summary = prof("report", *files).stdout
    assert cells(summary, "transport")[5] == "rank 1" and "Slowest rank" not in summary
    assert HINT in summary and HINT in printed


def test_an_even_job_gets_no_finding_though_one_rank_shares_its_core(mpi):
    cores = sorted(os.sched_getaffinity(0))
    pin = f"r=$OMPI_COMM_WORLD_RANK$PMI_RANK; exec taskset -c $((r ? {cores[0]} : {cores[-1]})) $@"
    command = ["sh", "-c", pin, "sh", mpi.build("uneven.cpp"), 10, 20, 20]
    with crowded(cores[0]):
        files, _ = mpi.profile(2, command)
    summary = prof("report", *files).stdout
    assert rows(load(files[1]))["transport"]["self_ns"] > 300 * MS
    assert "Slowest rank" not in summary and "queueing for a core" in summary


@pytest.mark.parametrize("ending", ["joined", "alive"])
@pytest.mark.parametrize("slow", [0, 2])
def test_one_of_four_threads_works_ten_times_as_long(ending, slow):
    work = [200 if index == slow else 20 for index in range(4)]
    _, summary = record([program("prof_uneven_threads"), ending, *work])
    finding = re.search(r"^Slowest thread: .*", summary, re.M)[0]
    assert f"(worker {slow})" in finding and "in relax" in finding and "other 3" in finding
    assert finding in prof("report", "p.json").stdout


@pytest.mark.parametrize("ending", ["joined", "alive"])
def test_even_threads_get_no_finding_though_some_share_a_core(ending):
    with crowded(min(os.sched_getaffinity(0))):
        profile, summary = record([program("prof_uneven_threads"), ending, 100, 100, 100])
    assert [row["threads"] for row in profile["threads"]] == [3] and "Slowest" not in summary


def test_threads_that_follow_one_another_are_told_apart_in_a_profile_that_does_not_grow():
    def script(brief):
        many = f"repeat {brief} {{ thread {{ push task compute 3 pop }} }}"
        # The long one comes late: one that leaves no later than the mean thread may be spinning.
        long = "thread { name long push task compute 200 pop }"
        return actor(f"{many} {many} {many} {long} {many}")

    record(script(3))
    small = Path("p.json").stat().st_size
    profile, summary = record(script(50))
    assert profile["threads"][0]["threads"] == 201
    assert re.search(r"Slowest thread: .*\(long\).* in task, .* other 200", summary)
    assert profile["threads"][0]["work_ns"] == rows(profile)["task"]["self_ns"]
    assert Path("p.json").stat().st_size < 2 * small


def test_a_thread_that_is_stuck_in_its_range_has_its_time_so_far_and_no_blame():
    script = "thread { push task compute 20 pop } name main push task sleep 300 raise 9"
    profile, summary = record(actor(script), status=137)
    assert profile["threads"][0]["work_ns"] > 300 * MS and "Slowest thread" not in summary


@pytest.mark.parametrize("flags", [[], ["--trace", "t.json"]])  # The recorder has two paths.
def test_a_range_has_its_own_sleep_and_queueing(flags):
    core = min(os.sched_getaffinity(0))
    script = "push outer repeat 5 { push naps sleep 20 pop push computes compute 20 pop } pop"
    with crowded(core):
        profile, _ = record([tool("taskset"), "-c", core, *actor(script)], *flags)
    naps, computes = (rows(profile)[f"outer > {name}"] for name in ("naps", "computes"))
    assert naps["pauses"]["asleep_ns"] > 90 * MS and computes["pauses"]["queued_ns"] > 50 * MS
    assert naps["self_ns"] - sum(naps["pauses"].values()) < 10 * MS
    assert 90 * MS < computes["self_ns"] - sum(computes["pauses"].values()) < 115 * MS
