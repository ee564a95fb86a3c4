import json

import pytest
from examples.jacobi_checks import JacobiChecks
from examples.jacobi_model import NO_GPU, assert_solves
from harness import program, run


class TestOnTheCpu(JacobiChecks):
    backend = "cpu"


@pytest.mark.parametrize("threads", ["1", "3"])
def test_any_number_of_threads(tmp_path, monkeypatch, threads):
    monkeypatch.setenv("OMP_NUM_THREADS", threads)
    assert_solves(tmp_path, 1000, 1030, 30, backend="cpu", kernel="blocked")


def test_falls_back_to_the_cpu_and_says_so():
    result = run(program("jacobi"), "--iterations", 2, env=NO_GPU)
    assert "no GPU" in result.stderr and "on the CPU" in result.stderr
    assert "2048 x 2048 cells, cpu" in result.stdout
    assert "blocked: 2 iterations" in result.stdout


def test_warns_when_a_launcher_starts_it_without_mpi():
    options = ["--backend", "cpu", "--size", 8]
    result = run(program("jacobi"), *options, env={"SLURM_STEP_NUM_TASKS": 4})
    assert "each solves the whole grid" in result.stderr


def test_bandwidth_counts_the_bytes_of_each_pass():
    options = "--backend cpu --size 300 --iterations 51 --kernel all --bandwidth --json".split()
    results = map(json.loads, run(program("jacobi"), *options).stdout.splitlines())
    for result, passes in zip(results, [102, 51, 3], strict=True):
        moved = passes * 298**2 * 16
        assert result["gbytes_per_second"] == pytest.approx(moved / result["seconds"] / 1e9)
        assert result["copy_gbytes_per_second"] > 0
