import pytest
from examples.jacobi_checks import RESIDUAL_AFTER_1000, JacobiChecks
from examples.jacobi_model import KERNELS, assert_solves, solve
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
    assert_solves(tmp_path, nx, ny, 14, backend="cuda", kernel=kernel)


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
