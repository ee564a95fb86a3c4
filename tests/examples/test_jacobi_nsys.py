"""The ranges of jacobi on the CPU, as Nsight Systems records them."""

import signal
import sqlite3

from examples.jacobi_model import flags, mpirun
from harness import nsys_command, nsys_counts, nsys_profile, program


def jacobi(size=128, **options):
    return [program("jacobi"), *flags(backend="cpu", size=size, **options)]


def test_reference_has_the_textbook_ranges(tmp_path):
    nsys_profile(tmp_path / "report", *jacobi(kernel="reference"))
    assert nsys_counts(tmp_path / "report") == {":main_loop": 1, ":loop1": 1000, ":loop2": 1000}


def test_the_stock_capture_records_one_entry_and_ends_the_program(tmp_path):
    endless = jacobi(kernel="reference", iterations=10**9, tolerance=0, size=1024)
    options = ["-c", "nvtx", "-p", "loop1"]
    nsys_profile(tmp_path / "report", *endless, options=options, status=128 + signal.SIGTERM)
    assert nsys_counts(tmp_path / "report") == {":loop1": 1}


def test_kernels_and_snapshot_stages_are_labelled(tmp_path):
    snapshots = dict(snapshot_every=51, snapshot_stride=4, snapshot_path="host-staged")
    command = jacobi(kernel="all", iterations=51, **snapshots, snapshot_dir=tmp_path)
    nsys_profile(tmp_path / "report", *command)
    assert nsys_counts(tmp_path / "report") == {
        ":reference": 1,
        ":fused": 1,
        ":blocked": 1,
        ":main_loop": 3,
        ":loop1": 51,
        ":loop2": 51,
        ":sweep": 51 + 1,
        ":blocked_pass": 2,
        "io:IO_Snapshot": 3,
        "io:IO_DeviceToHost": 3,
        "io:IO_HostPack": 3,
        "io:IO_WaitForWriter": 6,
        "io:IO_Write": 3,
    }

    events = sqlite3.connect(tmp_path / "report.sqlite").execute(
        "SELECT value, uint64Value, globalTid FROM NVTX_EVENTS JOIN StringIds ON textId = id"
    )
    payload, thread = {}, {}
    for name, number, thread_id in events:
        payload[name], thread[name] = number, thread_id
    assert payload["IO_DeviceToHost"] == 128 * 128 * 8
    assert payload["IO_HostPack"] == payload["IO_Write"] == 32 * 32 * 8
    assert thread["IO_Write"] != thread["IO_HostPack"] == thread["main_loop"]


def test_one_report_for_each_rank(tmp_path):
    command = jacobi(kernel="reference", iterations=50)
    mpirun(2, *nsys_command("rank%q{OMPI_COMM_WORLD_RANK}"), *command, cwd=tmp_path)
    each_iteration = [":halo_exchange", ":loop1", ":loop2", ":residual_reduction"]
    for rank in range(2):
        counts = nsys_counts(tmp_path / f"rank{rank}")
        assert counts == {":main_loop": 1, **dict.fromkeys(each_iteration, 50)}


def test_the_interior_is_launched_before_the_halos_travel(tmp_path):
    mpirun(2, *nsys_command("rank%q{OMPI_COMM_WORLD_RANK}"), *jacobi(iterations=26), cwd=tmp_path)
    nsys_counts(tmp_path / "rank1")
    events = sqlite3.connect(tmp_path / "rank1.sqlite").execute(
        "SELECT value FROM NVTX_EVENTS JOIN StringIds ON textId = id WHERE end ORDER BY start"
    )
    after = ["halo_exchange", "edge_rows", "residual_reduction"]
    assert [name for (name,) in events] == ["main_loop", "sweep", *after, "blocked_pass", *after]
