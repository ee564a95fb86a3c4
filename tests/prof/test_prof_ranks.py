"""Ranks from each launcher's environment, and the merged report."""

import os
import socket
from pathlib import Path

import pytest
from profiling import MS, actor, cells, load, prof, reported, stored

OPEN_MPI = {"OMPI_COMM_WORLD_RANK": 3, "OMPI_COMM_WORLD_SIZE": 8, "PMIX_NAMESPACE": "77"}
MPICH = {"PMI_RANK": 3, "PMI_SIZE": 8}
TORCHRUN = {"RANK": 3, "WORLD_SIZE": 8, "LOCAL_RANK": 1, "TORCHELASTIC_RUN_ID": "none"}
SLURM = {"SLURM_JOB_ID": 41, "SLURM_STEP_ID": 2, "SLURM_PROCID": 3, "SLURM_NTASKS": 8}


def rank(number, ranges, size=4, **fields):
    return stored(f"p.{number}.json", ranges, rank=number, world_size=size, **fields)


@pytest.mark.parametrize(
    ("env", "job"),
    [
        (OPEN_MPI, "77"),
        (MPICH, None),
        ({"MV2_COMM_WORLD_RANK": 3, "MV2_COMM_WORLD_SIZE": 8}, None),
        ({"FLUX_TASK_RANK": 3, "FLUX_JOB_SIZE": 8, "FLUX_JOB_ID": "f7", "PALS_RANKID": 3}, "f7"),
        (SLURM | {"PALS_RANKID": 3, "PALS_APID": "a"}, "41.2"),
        (SLURM, "41.2"),
        (SLURM | {"PMI_RANK": 3}, "41.2"),
        (SLURM | {"SLURM_PROCID": 0, "SLURM_NTASKS": 1} | MPICH, "41.2"),
        (TORCHRUN, None),
        (TORCHRUN | {"TORCHELASTIC_RUN_ID": ""}, None),
        (TORCHRUN | {"OMPI_COMM_WORLD_RANK": 0, "TORCHELASTIC_RUN_ID": "x"}, "x"),
        ({"RANK": 0, "WORLD_SIZE": 2, "LOCAL_RANK": 0} | OPEN_MPI, "77"),
        (SLURM | {"SLURM_NTASKS": 64, "SLURM_STEP_NUM_TASKS": 8}, "41.2"),
        (SLURM | {"SLURM_PROCID": 1, "SLURM_NTASKS": 2} | OPEN_MPI, "41.77"),
    ],
)
def test_the_rank_goes_into_every_output_and_only_rank_0_prints(env, job):
    flags = ["-o", "p.json", "--csv", "p.csv", "--trace", "trace"]
    assert prof("run", *flags, "--", *actor("push a pop"), env=env).stderr == ""
    assert sorted(os.listdir()) == ["p.3.csv", "p.3.json", "trace.3"]
    profile = load("p.3.json")
    assert (profile["rank"], profile["world_size"], profile.get("job")) == (3, 8, job)


@pytest.mark.parametrize("variable", ["FLUX_TASK_RANK", "PALS_RANKID", "MV2_COMM_WORLD_RANK"])
def test_a_rank_needs_no_size(variable):
    prof("run", "-o", "p.json", *actor("push a pop"), env={variable: 3})
    assert load("p.3.json")["rank"] == 3
    prof("run", "-o", "outer.json", "--", "env", f"{variable}=5", *actor("push a pop"))
    assert [rank["rank"] for rank in load("outer.json")["ranks"]] == [5]


def test_a_batch_script_is_not_a_rank():
    batch = {"SLURM_JOB_ID": 41, "SLURM_PROCID": 0, "SLURM_NTASKS": 8, "ENVIRONMENT": "BATCH"}
    prof("run", "-o", "p.json", "true", env=batch)
    assert load("p.json")["job"] == "41" and "rank" not in load("p.json")


ONE_TASK = SLURM | {"SLURM_PROCID": 0, "SLURM_NTASKS": 1}


@pytest.mark.parametrize(
    "env",
    [
        ONE_TASK,
        ONE_TASK | {"PMI_RANK": 0},
        ONE_TASK | {"PMI_RANK": 0, "PMI_SIZE": 1},
        ONE_TASK | {"PALS_RANKID": 0},
        {"FLUX_TASK_RANK": 0, "FLUX_JOB_SIZE": 1},
        {"RANK": 3},
        {"RANK": -1, "LOCAL_RANK": -1, "WORLD_SIZE": 2},
        {"RANK": 0, "LOCAL_RANK": 0, "WORLD_SIZE": 1},
    ],
)
def test_a_lone_task_or_a_stray_variable_is_not_a_rank(env):
    prof("run", "-o", "p.json", *actor("push a pop"), env=env)
    assert not {"rank", "ranks"} & set(load("p.json"))


@pytest.mark.parametrize(
    ("env", "name"), [(ONE_TASK, "j41.json"), (OPEN_MPI, "j77.3.json"), ({}, "j0.json")]
)
def test_an_output_name_takes_the_id_of_the_job(env, name):
    prof("run", "-o", "j%j.json", "true", env=env)
    assert os.listdir() == [name]


def test_a_rank_that_is_no_number_is_refused():
    assert "PMI_RANK must be" in prof("run", "true", env={"PMI_RANK": "x"}, status=2).stderr


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [("r%r.json", "r3.json"), ("%h.%p", "{h}.{p}"), ("%h.json", "{h}.3.json"), ("5%%r%", "5%r%.3")],
)
def test_output_names_take_placeholders(pattern, expected):
    pid = prof("run", "-o", pattern, "--", "sh", "-c", "echo $PPID", env=MPICH).stdout.strip()
    assert os.listdir() == [expected.format(h=socket.gethostname(), p=pid)]


def test_merging_gives_the_spread_also_when_ranks_differ():
    files = [rank(number, {"step": time}) for number, time in ((0, 100), (1, 200), (3, 100))]
    files.append(rank(2, {"step": 400, "step > output": 80}))
    table, text = reported(*files, files[0])
    assert cells(text, "step") == ["4", "100 ms", "200 ms", "400 ms", "100.0%", "rank 2"]
    assert cells(text, "output") == ["1", "0 ns", "20.0 ms", "80.0 ms", "300.0%", "rank 2"]
    assert table[":step"]["Total Time (ns)"] == str(800 * MS)
    assert "Warning" not in text


def test_flat_work_is_added_up_rank_by_rank():
    files = [rank(0, {"a": 100, "a > a": 90}, 2), rank(1, {"b": 60, "b > a": 50, "a": 10}, 2)]
    text = prof("report", "--flat", *files).stdout
    assert cells(text, "a") == ["2", "60.0 ms", "125 ms", "190 ms", "52.0%", "rank 0"]


def test_histograms_merge_across_ranks():
    for number, script in enumerate(
        ["repeat 10 { push r sleep 5 pop }", "repeat 5 { push r pop }"]
    ):
        prof("run", "-o", "p.json", *actor(script), env={"PMI_RANK": number, "PMI_SIZE": 2})
    row = reported("p.0.json", "p.1.json")[0][":r"]
    assert row["Instances"] == "15" and float(row["Med (ns)"]) >= 0.98 * 5 * MS


def test_missing_and_repeated_ranks_and_other_jobs_are_warned_of():
    files = [rank(number, {"a": 1}, 8, job="1") for number in (0, 2, 5)]
    files.append(stored("other.json", {"a": 1}, rank=2, world_size=8, job="2"))
    text = prof("report", *files).stdout
    assert "missing ranks: 1, 3-4, 6-7." in text
    assert "more than one profile for rank 2." in text
    assert "2 different jobs" in text and "other.json is from job 2" in text
    assert "This shows one rank" in prof("report", files[0]).stdout


def test_jobs_without_an_id_are_told_apart_by_time():
    files = [rank(n, {"a": 1}, 2, start=f"2026-01-01T1{n}:00:00Z") for n in (0, 1)]
    assert "p.1.json began after p.0.json ended" in prof("report", *files).stdout


def test_jobs_without_an_id_are_told_apart_by_command():
    files = [rank(n, {"a": 1}, 2, command=["app", f"case{n}"]) for n in (0, 1)]
    assert "p.1.json has another command" in prof("report", *files).stdout


def test_an_unreadable_file_is_named_and_the_rest_are_merged():
    files = [rank(number, {"a": 1}, 3) for number in range(3)]
    Path(files[1]).write_text("{")
    result = prof("report", *files, status=2)
    assert "cannot read p.1.json" in result.stderr and cells(result.stdout, "a")[0] == "2"


def test_a_placeholder_without_its_live_files_is_not_taken_for_a_profile():
    file = rank(0, {}, end={"how": "running"})
    assert "p.0.json.live is missing" in prof("report", file, status=2).stderr


def test_a_hung_job_is_grouped_by_open_ranges():
    def hung(number):
        path = ["checkpoint"] if number == 37 else ["step", "halo_wait"]
        where = {"pid": 9, "tid": 9, "kind": "push_pop", "path": path}
        open_ranges = [where | {"ages_ns": [840_000 * MS] * len(path)}]
        requests = [where | {"kind": "start_end", "path": [f"r{n}"]} for n in range(number % 50)]
        open_ranges += [request | {"ages_ns": [1]} for request in requests]
        return rank(number, {"step": 1}, 512, open=open_ranges, end={"how": "vanished"})

    lines = prof("report", *map(hung, range(512))).stdout.splitlines()
    assert lines[-2:] == [
        "  511 ranks in step > halo_wait for 840 s (ranks 0-36, 38-511)",
        "  rank 37 in checkpoint for 840 s",
    ]
