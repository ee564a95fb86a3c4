"""The accuracy of matmul's tensor kernel on hard inputs, beside cuBLAS's on the same ones."""

import numpy as np
import pytest
from harness import program, run

EPSILON = 2.0**-23


@pytest.fixture
def multiply(tmp_path):
    def products(a, b):
        """Returns the tensor kernel's, cuBLAS's, and that in double precision."""
        a, b = a.astype(np.float32), b.astype(np.float32)
        a.tofile(tmp_path / "a")
        b.tofile(tmp_path / "b")
        (m, k), n = a.shape, b.shape[1]
        run(program("multiply_files"), m, n, k, cwd=tmp_path)
        found = [np.fromfile(tmp_path / name, np.float32) for name in ("tensor", "cublas")]
        with np.errstate(invalid="ignore"):
            exact = a.astype(np.float64) @ b.astype(np.float64)
        return *(each.reshape(m, n) for each in found), exact

    return products


def factors(m, n, k, least=-1.0):
    draw = np.random.default_rng(1).uniform
    return draw(least, 1, (m, k)), draw(least, 1, (k, n))


def powers_of_two(count, seed):
    return 2.0 ** np.random.default_rng(seed).choice([-40, -13, 0, 27, 40], count)


@pytest.mark.parametrize("least", [-1.0, 0.0], ids=["either sign", "positive"])
def test_rows_and_columns_of_any_scale_are_as_accurate_as_with_cublas(multiply, least):
    """With positive values, truncated sums would add up rather than cancel."""
    a, b = factors(2047, 2049, 2050, least)
    rows, columns = powers_of_two(2047, 2)[:, None], powers_of_two(2049, 3)
    tensor, cublas, exact = multiply(a * rows, b * columns)
    ours, theirs = (np.abs((each - exact) / rows / columns).max() for each in (tensor, cublas))
    assert ours <= theirs
    assert np.array_equal(tensor, multiply(a, b)[0] * rows * columns)


def test_the_ends_of_the_range(multiply):
    """The rows are zero, subnormal and huge, and give results of each kind, and overflow."""
    a, b = factors(3, 3, 100, least=0.5)
    a *= np.array([[0], [2.0**-140], [2.0**127]])
    b *= np.array([2.0**-130, 1, 2.0**127])
    tensor, _, exact = multiply(a, b)
    exact[2, 1:] = np.inf
    np.testing.assert_allclose(tensor, exact, rtol=4 * EPSILON, atol=2.0**-149)


def test_a_value_far_below_the_largest_in_its_row_loses_its_bits(multiply):
    values = np.random.default_rng(4).uniform(1, 2, (500, 1)) * 2.0 ** np.array([0, -28, -40, -52])
    values[:, 0] = 1
    tensor, cublas, exact = multiply(values, np.eye(4))
    assert np.array_equal(cublas, exact)
    one, whole, some, none = np.abs(tensor / exact - 1).max(axis=0)
    assert one == 0 and whole <= 2 * EPSILON and 2.0**-12 < some <= 2.0**-10 and none == 1


def test_scales_along_k_do_no_harm_unless_they_cancel(multiply):
    a, b = factors(200, 300, 1000)
    scales = powers_of_two(1000, 5)
    tensor, _, exact = multiply(a * scales, b * powers_of_two(1000, 6)[:, None])
    assert np.abs(tensor - exact).max() < 4 * EPSILON * np.abs(exact).max()
    tensor, cublas, exact = multiply(a * scales, b / scales[:, None])
    assert np.abs(cublas - exact).max() < 1e-4 and np.abs(tensor - exact).max() > 1


def test_an_infinity_or_a_nan_spoils_only_its_own_row_or_column(multiply):
    a, b = factors(70, 90, 300)
    a[3, 7], a[20, 299], b[0, 5], b[100, 89] = np.inf, np.nan, -np.inf, np.nan
    tensor, _, exact = multiply(a, b)
    spoiled = np.zeros(tensor.shape, bool)
    spoiled[[3, 20]] = spoiled[:, [5, 89]] = True
    assert np.array_equal(np.isnan(tensor), spoiled)
    assert np.abs(tensor - exact)[~spoiled].max() < 4 * EPSILON * np.abs(exact[~spoiled]).max()
