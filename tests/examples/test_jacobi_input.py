"""Options as people type them, and runs that cannot succeed."""

import io
import os
import pty
import resource
import subprocess

import numpy as np
import pytest
from examples.jacobi_model import LONG_RUN, NO_GPU, assert_same_bits, refusal, solve, start
from harness import limit, program, run


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--size 2", "--size: '2' is not a whole number from 3"),
        ("--size -5", "--size"),
        ("--size 64.5", "'64.5'"),
        ("--size 16k", "'16k'"),
        ("--size 99999999999999999999", "--size"),
        ("--size 8 --nx 8 --ny 8", "excludes"),
        ("--nx 8", "--ny"),
        ("--iterations 1,000", "'1,000'"),
        ("--iterations -1", "--iterations"),
        ("--tolerance nan", "--tolerance"),
        ("--queue 4", "from 1 to 3"),
        ("--tolerance=-1e-6", "--tolerance"),
        ("--kernel fastest", "reference,fused,blocked,all"),
        ("--snapshot-every 0", "--snapshot-every"),
        ("--snapshot-stride 2", "--snapshot-every"),
        ("--snapshot-format bp", "--snapshot-every"),
        ("--snapshot-every 1 --snapshot-format hdf5", "npy,bp"),
        ("--backend cpu --snapshot-every 1 --snapshot-path gpu-aware", "--snapshot-format bp"),
        ("--sise 8", "--sise"),
    ],
)
def test_bad_options(options, cause):
    assert cause in refusal(*options.split(), status=2)


@pytest.mark.parametrize("hundred", ["1e2", "0100", "+100", "100.0"])
def test_counts_as_people_type_them(hundred):
    [result] = solve(backend="CPU", size=64, iterations=hundred, kernel="Fused")
    assert (result["kernel"], result["iterations"]) == ("fused", 100)


def test_no_gpu_under_backend_cuda():
    assert "no GPU" in refusal("--backend", "cuda", env=NO_GPU)


@pytest.mark.parametrize("size", ["3e6", "1e12"])
def test_too_little_memory(size):
    assert "too little host memory" in refusal("--backend", "cpu", "--size", size)


def test_memory_limited_by_ulimit():
    options = ["--backend", "cpu", "--size", 10000]
    line = refusal(*options, preexec_fn=limit(resource.RLIMIT_AS, 2**30))
    assert "too little host memory" in line


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("missing/grid.npy", "No such file"),
        ("missing/", "No such file"),
        (".", "Is a directory"),
        ("file/grid.npy", "Not a directory"),
        ("n" * 300, "too long"),
        ("two\nlines/grid.npy", "two?lines"),
    ],
)
def test_unwritable_output_is_refused_before_the_run(tmp_path, name, cause):
    (tmp_path / "file").touch()
    assert cause in refusal(*LONG_RUN, "--output", name, cwd=tmp_path)
    assert os.listdir(tmp_path) == ["file"]


def test_unusable_snapshot_folder_is_refused_before_the_run(tmp_path):
    (tmp_path / "file").touch()
    options = ["--snapshot-every", "1e8", "--snapshot-dir", tmp_path / "file"]
    assert f"cannot make '{tmp_path}/file'" in refusal(*LONG_RUN, *options)


def test_failed_snapshot_stops_the_run_and_leaves_no_file(tmp_path):
    full = limit(resource.RLIMIT_FSIZE, 4096)
    line = refusal(*LONG_RUN, "--snapshot-every", 20, cwd=tmp_path, preexec_fn=full)
    assert "cannot write './snapshot_000020.npy': File too large" in line
    assert os.listdir(tmp_path) == []


def test_failure_of_the_last_snapshot_is_reported_and_the_others_stay(tmp_path):
    (tmp_path / "snapshot_000002.npy").mkdir()
    options = "--backend cpu --size 9 --iterations 2 --snapshot-every 1".split()
    assert "snapshot_000002.npy" in refusal(*options, cwd=tmp_path)
    assert np.load(tmp_path / "snapshot_000001.npy")[4, 1] == 0.25


@pytest.mark.parametrize("size", [15, 200])  # the first fails only when the file is closed
def test_failed_output_keeps_the_old_file(tmp_path, size):
    (tmp_path / "grid.npy").write_text("old")
    options = ["--backend", "cpu", "--size", size, "--iterations", 1, "--output", "grid.npy"]
    line = refusal(*options, cwd=tmp_path, preexec_fn=limit(resource.RLIMIT_FSIZE, 1500))
    assert "cannot write 'grid.npy'" in line
    assert {file.name: file.read_text() for file in tmp_path.iterdir()} == {"grid.npy": "old"}


@pytest.mark.parametrize("target_exists", [True, False])
def test_output_through_a_link(tmp_path, target_exists):
    if target_exists:
        (tmp_path / "réal grid.npy").touch()
    (tmp_path / "link.npy").symlink_to("réal grid.npy")
    solve(backend="cpu", size=5, iterations=0, init="random", output=tmp_path / "link.npy")
    assert_same_bits(tmp_path / "réal grid.npy", start(5, 5))


def test_output_into_a_pipe(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    reader = os.open(tmp_path / "pipe", os.O_RDONLY | os.O_NONBLOCK)
    solve(backend="cpu", size=5, iterations=0, init="random", output=tmp_path / "pipe")
    assert_same_bits(io.BytesIO(os.read(reader, 4096)), start(5, 5))


def test_progress_shows_on_a_terminal_only():
    command = [program("jacobi"), "--backend", "cpu", "--size", "64", "--json"]
    assert run(*command).stderr == ""

    screen, terminal = pty.openpty()
    output = subprocess.run(command, stdout=subprocess.PIPE, stderr=terminal, check=True).stdout
    assert b"blocked: iteration 1 of 1000" in os.read(screen, 4096)
    assert output.startswith(b"{") and output.count(b"\n") == 1
