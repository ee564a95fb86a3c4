"""Ranks share the GPU where there is only one."""

import pytest
from examples.jacobi_model import KERNELS, assert_snapshots, assert_solves


@pytest.mark.parametrize("kernel", KERNELS)
def test_two_ranks_give_the_grid_of_one(tmp_path, kernel):
    assert_solves(tmp_path, 1001, 703, 45, ranks=2, backend="cuda", kernel=kernel)


@pytest.mark.parametrize("ny", [13, 80, 200])
def test_slabs_with_no_interior_and_with_a_thin_one(tmp_path, ny):
    assert_solves(tmp_path, 300, ny, 500, tolerance=1e-3, ranks=3, backend="cuda", kernel="blocked")


@pytest.mark.parametrize("path", ["host-staged", "device-packed"])
def test_snapshots(tmp_path, path):
    assert_snapshots(tmp_path, 301, 245, 30, 13, 7, path, ranks=2, backend="cuda")
