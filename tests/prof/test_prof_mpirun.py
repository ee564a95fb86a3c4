"""Real MPI jobs: every rank's profile can be reported, however the launcher ends them."""

from pathlib import Path

import pytest
from harness import MPI_SETTINGS, program, run, tool
from profiling import cells, prof, reported, started, wait_until

FILES = [f"p.{rank}.json" for rank in range(3)]


@pytest.fixture(autouse=True)
def short_socket_paths(monkeypatch):
    monkeypatch.delenv("TMPDIR")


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
