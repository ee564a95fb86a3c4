import numpy as np
import pytest
from examples.jacobi_checks import RESIDUAL_AFTER_1000, JacobiChecks
from examples.jacobi_model import KERNELS, assert_same_bits, assert_solves, solve
from harness import program, run


class TestOnTheGpu(JacobiChecks):
    backend = "cuda"


def test_defaults():
    result = run(program("jacobi"))
    assert "16384 x 16384 cells, cuda" in result.stdout and result.stderr == ""
    assert f"blocked: 1000 iterations, residual {RESIDUAL_AFTER_1000:.16e}" in result.stdout


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize(("nx", "ny"), [(3001, 2503), (5, 600_001), (600_001, 5)])
def test_many_blocks(tmp_path, kernel, nx, ny):
    assert_solves(tmp_path, nx, ny, 24, backend="cuda", kernel=kernel)


def test_subnormal_numbers_are_kept_far_from_the_border(tmp_path):
    """The grid is tall enough for the form of the kernel that looks for no border."""
    residuals = set()
    for kernel in ["fused", "blocked"]:
        options = dict(nx=900, ny=9000, iterations=601, output=tmp_path / f"{kernel}.npy")
        residuals.add(solve(backend="cuda", kernel=kernel, **options)[0]["residual"])
    expected = np.load(tmp_path / "fused.npy")
    assert len(residuals) == 1 and np.any((expected > 0) & (expected < np.finfo(float).tiny))
    assert_same_bits(tmp_path / "blocked.npy", expected)


def test_kernels_agree_at_full_size(tmp_path):
    outcomes = set()
    for kernel in KERNELS:
        snapshots = dict(snapshot_every=123, snapshot_stride=7, snapshot_dir=tmp_path)
        [result] = solve(backend="cuda", init="random", iterations=123, kernel=kernel, **snapshots)
        outcomes.add((result["residual"], (tmp_path / "snapshot_000123.npy").read_bytes()))
    assert len(outcomes) == 1


def test_too_little_memory():
    [line] = run(program("jacobi"), "--size", 10**6, status=1).stderr.splitlines()
    assert "too little GPU memory: 1.6e+04 GB needed" in line
