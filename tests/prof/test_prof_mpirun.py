"""Real MPI jobs: every rank's profile can be reported, however the launcher ends them."""

import shlex
from pathlib import Path

import manual
import pytest
from harness import MPI_SETTINGS, program, run, tool
from profiling import cells, counts, load, prof, reported, started, wait_until

FILES = [f"p.{rank}.json" for rank in range(3)]

pytestmark = pytest.mark.usefixtures("short_socket_paths")


def job(ending):
    wrapped = [program("x3d2-prof"), "run", "--output", "p.json", "--", program("prof_ranks")]
    return [tool("mpirun"), "-n", "3", *wrapped, ending]


def assert_every_rank_is_reported():
    files = sorted(map(str, Path().glob("p*.json")))
    assert files == FILES
    table, text = reported(*files)
    assert table[":work"]["Instances"] == "15" and "Warning" not in text
    assert "2 ranks in step > halo_wait for" in text and "rank 1 in checkpoint for" in text
    return text


def test_ranks_store_their_own_profiles_and_merge():
    summary = run(*job("finish"), env=MPI_SETTINGS).stderr
    assert summary.count("x3d2-prof: ") == 1 and "This shows one rank, rank 0" in summary
    assert sorted(map(str, Path().iterdir())) == FILES
    text = prof("report", *FILES).stdout
    assert cells(text, "work")[::5] == ["3", "rank 1"] and "Warning" not in text


def test_after_mpi_abort():
    run(*job("abort"), env=MPI_SETTINGS, status=3)
    assert_every_rank_is_reported()


def test_while_hung_and_after_sigterm():
    with started(*job("hang"), env=MPI_SETTINGS) as launcher:
        try:
            assert "ranks 0-2: still running" in assert_every_rank_is_reported()
        finally:
            launcher.terminate()
            launcher.wait()
    wait_until(lambda: "still running" not in prof("report", *FILES).stdout)
    assert_every_rank_is_reported()


def test_the_manuals_recipe_for_a_killed_job():
    start, report = manual.inline_commands("troubleshooting.md", "My job hangs")
    command = f"exec {shlex.quote(tool('mpirun'))} -n 3 {start} -- prof_ranks hang"
    with started("sh", "-c", command, env=manual.SHELL_SETTINGS) as launcher:
        try:
            reports = [manual.shell(report)]
        finally:
            launcher.terminate()
        while launcher.poll() is None:
            reports.append(manual.shell(report))
    reports.append(manual.shell(report))
    for text in reports:
        assert "2 ranks in step > halo_wait for" in text and "rank 1 in checkpoint for" in text
        assert "Warning" not in text


def test_the_launcher_may_run_under_x3d2_prof():
    launch = [tool("mpirun"), "-n", "3", program("prof_ranks")]
    summary = prof("run", "-o", "p.json", "--", *launch, env=MPI_SETTINGS).stderr
    assert cells(summary, "work")[0] == "3" and "rank 1" in cells(summary, "work")
    assert [counts(rank)["work"] for rank in load("p.json")["ranks"]] == [5, 5, 5]
