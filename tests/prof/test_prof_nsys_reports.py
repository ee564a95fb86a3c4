"""Reports that the real Nsight Systems has just made, beside its own tables."""

import collections
import os
from pathlib import Path

import pytest
from exports import unpacked
from gpu_truths import diagnosis
from harness import MPI_SETTINGS, nsys_command, nsys_profile, nsys_stats, program, run, tool
from profiling import actor, counts, load, prof, record, reported, rows

EXACT = ("Instances", "Total Time (ns)", "Min (ns)", "Max (ns)", "Style")

SCRIPT = (
    "name solver push main repeat 50 { push f push f pop pop mark m } push ? pop "
    "domain io threads 3 { repeat 7 { push write pop } } start_registered flush end "
    "domain - push early domain io push late domain - pop push inner pop domain io pop domain - "
    "start request thread { end } category 3 name_category halo payload 2.5 push sized pop "
    "pop start unended push open"
)


def exact(table):
    # Older releases of nsys write no colon for the default domain.
    return {row["Range"].lstrip(":"): [row[column] for column in EXACT] for row in table}


def as_profile(*reports):
    prof("merge", *reports, "-o", "merged.json")
    return load("merged.json")


def test_counts_and_totals_equal_nvtx_sum_and_the_tree_is_the_live_one():
    command = actor(SCRIPT, "a, b")
    nsys_profile("r", *command)
    table, summary = reported("r.nsys-rep")
    assert sorted(os.listdir()) == ["r.nsys-rep", "reported.csv"]
    assert os.listdir(os.environ["TMPDIR"]) in ([], ["nvidia"])
    assert exact(table.values()) == exact(nsys_stats("r"))
    assert "Open when the report ended" in summary and "solver" in summary

    read, live = as_profile("r.nsys-rep"), record(command)[0]
    assert counts(read) == counts(live) and counts(read, "marks") == {"m": 50}
    assert {path for path, row in rows(read).items() if "open" in row} == {"open", "unended"}
    sized = rows(read)["main > sized"]
    assert sized["values"]["sum"] == 2.5 and sized["categories"][0]["name"] == "halo"
    in_main = [row["self_ns"] for path, row in rows(read).items() if path.startswith("main")]
    assert sum(in_main) == rows(read)["main"]["total_ns"]


def test_a_missing_pop_keeps_its_counts_past_the_deepest_level():
    nsys_profile("r", *actor("repeat 400 { push step push inner pop }"))
    table, summary = reported("r.nsys-rep")
    assert exact(table.values()) == exact(nsys_stats("r"))
    assert "Missing pop: step" in summary and "open 400 times" in summary
    assert "deeper than 256 levels" in summary


def test_a_capture_range():
    options = ["-c", "nvtx", "-p", "capture@x3d2", "--capture-range-end=stop"]
    nsys_profile(
        "r", program("prof_annotated"), options=options, env={"X3D2_NVTX_CAPTURE": "step:2-3"}
    )
    table, _ = reported("r.nsys-rep")
    assert exact(table.values()) == exact(nsys_stats("r")) and table[":step"]["Instances"] == "2"


@pytest.mark.parametrize("name", ["torch_starved", "torch_decode", "waits_in_nodes"])
def test_kernel_times_equal_nvtx_kern_sum(name):
    stats = [tool("nsys"), "stats", "-q", "-r", "nvtx_kern_sum", "-f", "tsv", unpacked(name)]
    theirs = collections.Counter()
    for line in run(*stats).stdout.strip().splitlines()[1:]:
        cells = line.split("\t")
        theirs[cells[0].lstrip(":")] += int(cells[6])
    del theirs[""], theirs["None"]
    table, _ = reported(f"{name}.sqlite")
    ours = collections.Counter(
        {key.lstrip(":"): int(row["GPU Kernel Time (ns)"]) for key, row in table.items()}
    )
    assert +ours == theirs != {}


def test_the_environment_reaches_none_of_our_files():
    secret = "c0nfidential"
    env = {"TOKEN": secret, "SLURM_JOB_ID": secret, "PMI_RANK": 1, "PMI_SIZE": 2}
    nsys_profile("r", *actor("push a pop"), env=env)
    run(tool("nsys"), "export", "-t", "sqlite", "r.nsys-rep")
    assert secret.encode() in Path("r.sqlite").read_bytes()
    summary = prof("report", "r.sqlite", "--csv", "p.csv", "--html", "p.html").stdout
    profile = as_profile("r.sqlite")
    assert (profile["rank"], profile["world_size"]) == (1, 2)
    for text in (summary, *(Path(name).read_text() for name in ("p.csv", "p.html", "merged.json"))):
        assert secret not in text


def test_a_report_that_is_cut_short_gets_one_line():
    nsys_profile("r", *actor("push a pop"))
    whole = Path("r.nsys-rep").read_bytes()
    Path("r.nsys-rep").write_bytes(whole[: len(whole) // 2])
    (line,) = prof("report", "r.nsys-rep", status=2).stderr.splitlines()
    assert "nsys could not export it" in line and os.listdir() == ["r.nsys-rep"]


@pytest.fixture
def open_mpi(mpis, short_socket_paths):
    return mpis["openmpi"]


@pytest.mark.parametrize("one_each", [False, True], ids=["one report", "a report for each rank"])
def test_ranks_and_their_mpi_calls(open_mpi, one_each):
    app, launcher = [open_mpi.build("uneven.cpp"), 10, 2, 60], open_mpi.launcher(2)
    name = "r%q{OMPI_COMM_WORLD_RANK}" if one_each else "r"
    nsys = nsys_command(name, "nvtx,mpi", ["--mpi-impl=openmpi"])
    run(*([*launcher, *nsys] if one_each else [*nsys, *launcher]), *app, env=MPI_SETTINGS)
    reports = sorted(Path().glob("*.nsys-rep"))
    summary = prof("report", *reports).stdout
    assert diagnosis(summary)[0].startswith("Slowest rank: 1.") and "Warning" not in summary
    job = as_profile(*reports)
    assert [counts(rank)["transport > halo > MPI_Barrier@MPI"] for rank in job["ranks"]] == [10, 10]


def test_a_launchers_processes_are_numbered_if_mpi_was_not_traced(open_mpi):
    nsys_profile("r", *open_mpi.launcher(2), *actor("push a pop"), env=MPI_SETTINGS)
    assert [(rank["numbered"], counts(rank)) for rank in as_profile("r.nsys-rep")["ranks"]] == [
        (True, {"a": 1})
    ] * 2
