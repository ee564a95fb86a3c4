"""Programs of the table of known diagnoses whose answer holds however busy the machine is."""

import json
import re
from pathlib import Path

import pytest
from diagnoses_benchmark import CASES, Case, findings
from harness import MPI_SETTINGS, program, tool
from profiling import MS, load, prof, rows, stored

BY_NAME = {case.name: case for case in CASES}


@pytest.fixture
def diagnose(short_socket_paths):
    def findings_of(case):
        if case.ranks:
            tool("mpirun")
        scenes = program("prof_rank_scenes" if case.ranks else "prof_thread_scenes")
        return findings(case, scenes.parent, MPI_SETTINGS | {"SCENES_BY_CPU_TIME": "1"})

    return findings_of


@pytest.mark.parametrize(
    "name",
    [
        "slow_worker_and_polling_master, 4 ranks",
        "waits_by_test_and_sleep, 2 ranks",
        "long_serial_phase, 2 ranks",
        "omp_nowait, threads, --sample",
        "pop_sometimes_missing, threads",
    ],
)
def test_the_true_finding_is_the_only_one(diagnose, name):
    given = diagnose(BY_NAME[name])
    assert len(given) == 1 and re.match(BY_NAME[name].finding, given[0]), given


@pytest.mark.parametrize(
    "name",
    [
        "polling_master, 4 ranks",
        "slower_rank_starts_later, 2 ranks",
        "spare_thread, threads",
        "spare_thread_never_woken, threads",
        "slower_thread_starts_later, threads",
        "slower_thread_follows, threads",
        "exit_in_recursion, threads",
        "exit_in_deep_recursion, threads",
    ],
)
def test_a_healthy_program_gets_no_finding(diagnose, name):
    assert diagnose(BY_NAME[name]) == []


@pytest.mark.parametrize("scene", ["omp_nowait", "omp_hidden_nowait"])
def test_a_thread_that_spins_at_a_barrier_is_not_named(diagnose, scene):
    assert "(worker 0)" not in "".join(diagnose(Case(scene)))
    (even,) = (row for row in load(f"{scene}.json")["threads"] if row["path"] == ["even"])
    assert even["slowest"]["thread"] == "worker 0"


def test_the_time_between_polls_is_waiting_unless_the_rank_computes(diagnose):
    diagnose(BY_NAME["waits_by_test_and_sleep, 2 ranks"])
    ranks = load("waits_by_test_and_sleep.json")["ranks"]
    wait = rows(next(rank for rank in ranks if rank["rank"] == 0))["wait"]
    assert wait["pauses"]["polling_ns"] > 0.8 * wait["self_ns"]
    diagnose(BY_NAME["overlaps_by_testing, 2 ranks"])
    solve = rows(load("overlaps_by_testing.json"))["solve"]
    assert solve.get("pauses", {}).get("polling_ns", 0) < 0.01 * solve["self_ns"]


def test_imbalance_names_the_call_and_the_loss():
    for rank in range(2):
        times = {"step": 630, "step > MPI_Allreduce": 370}
        profile = load(stored(f"p.{rank}.json", times, rank=rank, world_size=2, mpi=True))
        profile["ranges"][1] |= {"domains": ["", "MPI"], "count": 50, "min_ns": MS // 1000}
        Path(f"p.{rank}.json").write_text(json.dumps(profile))
    assert (
        "\nImbalance: each rank loses 370 ms (37.0% of the run) waiting for others, 370 ms of it "
        "in MPI_Allreduce@MPI (in step)" in prof("report", "p.0.json", "p.1.json").stdout
    )
