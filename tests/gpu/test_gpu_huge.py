"""Problems whose indices do not fit in 32 bits. They need up to 46 GB, and skip with less."""

import json

import numpy as np
import pytest
from examples.jacobi_model import KERNELS, flags, iterate, random_cells
from harness import program, run

ITERATIONS = 23


def run_if_it_fits(name, **options):
    result = run(program(name), "--json", *flags(**options), status=None)
    if "too little" in result.stderr:
        pytest.skip(result.stderr.strip())
    assert result.returncode == 0, result.stderr
    return [json.loads(line) for line in result.stdout.splitlines()]


def expected_cell(nx, ny, j, i):
    """A cell depends only on those within ITERATIONS of it."""
    rows = np.arange(max(j - ITERATIONS, 0), min(j + ITERATIONS + 1, ny))
    columns = np.arange(max(i - ITERATIONS, 0), min(i + ITERATIONS + 1, nx))
    window = random_cells(rows[:, None] * nx + columns)
    iterate(window, ITERATIONS)
    return window[j - rows[0], i - columns[0]]


def check_jacobi(folder, nx, ny, stride, **options):
    """Checks a snapshot's last rows against the model, and returns the residual and the file."""
    problem = dict(nx=nx, ny=ny, init="random", iterations=ITERATIONS, tolerance=0)
    snapshots = dict(snapshot_every=ITERATIONS, snapshot_stride=stride, snapshot_dir=folder)
    [result] = run_if_it_fits("jacobi", **problem, **snapshots, **options)
    snapshot = np.load(folder / f"snapshot_{ITERATIONS:06}.npy")
    for j in range(len(snapshot))[-3:]:
        for i in range(snapshot.shape[1])[-200:]:
            assert snapshot[j, i] == expected_cell(nx, ny, j * stride, i * stride)
    return result["residual"], snapshot.tobytes()


@pytest.mark.parametrize("backend", ["cuda", "cpu"])
def test_square_grid(tmp_path, backend):
    kernels = KERNELS if backend == "cuda" else ["blocked"]
    found = {check_jacobi(tmp_path, 46401, 46403, 47, backend=backend, kernel=k) for k in kernels}
    assert len(found) == 1


def test_narrow_grid():
    results = run_if_it_fits(
        "jacobi", nx=3, ny=716_000_000, init="random", iterations=4, backend="cuda", kernel="all"
    )
    assert len({result["residual"] for result in results}) == 1 and results[0]["residual"] > 0


def test_rows_of_more_than_2_gib(tmp_path):
    options = dict(backend="cuda", snapshot_path="host-staged")
    check_jacobi(tmp_path, 2**28 + 5, 3, 10**6, **options)


@pytest.mark.parametrize(("m", "n", "k"), [(46400, 8, 46400), (8, 46401, 46401)])
def test_matmul(m, n, k):
    results = run_if_it_fits("matmul", m=m, n=n, k=k, repeat=1)
    assert len(results) == 5 and all(result["relative_error"] < 1e-4 for result in results)
