"""What every back end must get right. A test class derives from this and names its back end."""

import math
import random

import pytest
from examples.jacobi_model import (
    KERNELS,
    assert_same_bits,
    assert_snapshots,
    assert_solves,
    flags,
    iterate,
    solve,
    start,
)
from harness import program, run

# From a plain two-loop Fortran solver. They are the same at any size from 512 up.
PRINTED_RESIDUALS = {
    0: 0.25,
    100: 2.39706237647213660e-03,
    200: 1.20432032994410854e-03,
    300: 8.03706300640194549e-04,
    400: 6.03460748184625473e-04,
    500: 4.83001918123671103e-04,
    600: 4.02513724229724978e-04,
    700: 3.45146874724755470e-04,
    800: 3.02117017944691924e-04,
    900: 2.68551456157839485e-04,
}
RESIDUAL_AFTER_1000 = 2.41926286273397295e-04
THOUSAND_ITERATIONS = (PRINTED_RESIDUALS, 1000, RESIDUAL_AFTER_1000)
RUNS_TO_TOLERANCE = [(32, 1486, 9.96885643478329087e-07), (128, 15754, 9.99759890762952352e-07)]

# The smallest grids, thin ones, and one cell either side of the kernels' strips and tiles.
AWKWARD_SHAPES = [
    (3, 3),
    (4, 3),
    (3, 1100),
    (1301, 3),
    (224, 35),
    (225, 130),
    (409, 70),
    (467, 515),
]


class JacobiChecks:
    backend = None

    def test_prints_the_known_residuals(self):
        output = run(program("jacobi"), *flags(backend=self.backend, size=512, kernel="all")).stdout
        rows = [line.split() for line in output.splitlines()]
        printed = [(int(row[0]), float(row[1])) for row in rows if len(row) == 2]
        assert printed == list(PRINTED_RESIDUALS.items()) * len(KERNELS)
        for kernel in KERNELS:
            assert f"{kernel}: 1000 iterations, residual {RESIDUAL_AFTER_1000:.16e}" in output

    @pytest.mark.parametrize(("size", "iterations", "residual"), RUNS_TO_TOLERANCE)
    def test_runs_to_the_known_stop(self, size, iterations, residual):
        results = solve(backend=self.backend, size=size, iterations=10**6, kernel="all")
        assert [result["kernel"] for result in results] == KERNELS
        for result in results:
            assert result["backend"] == self.backend
            assert (result["iterations"], result["residual"]) == (iterations, residual)
            cells = (size - 2) ** 2 * iterations
            assert result["gcells_per_second"] == pytest.approx(cells / result["seconds"] / 1e9)
            assert len(result) == 6

    @pytest.mark.parametrize("kernel", KERNELS)
    @pytest.mark.parametrize(("nx", "ny"), AWKWARD_SHAPES)
    def test_awkward_shapes(self, tmp_path, kernel, nx, ny):
        assert_solves(tmp_path, nx, ny, 39, backend=self.backend, kernel=kernel)

    @pytest.mark.parametrize("iterations", [*range(13), 16, 17, 20, 21, 22, 25, 26, 27, 101, 103])
    def test_blocked_at_any_count(self, tmp_path, iterations):
        assert_solves(tmp_path, 501, 83, iterations, backend=self.backend, kernel="blocked")

    @pytest.mark.parametrize("seed", range(10))
    def test_blocked_on_random_problems(self, tmp_path, seed):
        draw = random.Random(seed).randint
        nx, ny, iterations = draw(3, 1500), draw(3, 1200), draw(2, 60)
        assert_solves(tmp_path, nx, ny, iterations, backend=self.backend, kernel="blocked")

    @pytest.mark.parametrize("kernel", KERNELS)
    def test_subnormal_numbers_are_kept(self, tmp_path, kernel):
        assert_solves(tmp_path, 700, 40, 620, "edge", backend=self.backend, kernel=kernel)

    @pytest.mark.parametrize("stop", [1, 2, 7, 21, 22, 26, 27, 50, 70, 101, 190])
    @pytest.mark.parametrize("just_below", [False, True])
    def test_blocked_stops_inside_a_pass(self, tmp_path, stop, just_below):
        tolerance = iterate(start(150, 70), stop)[-1]
        if just_below:
            tolerance = math.nextafter(tolerance, 0)
        options = dict(tolerance=tolerance, backend=self.backend, kernel="blocked")
        assert_solves(tmp_path, 150, 70, 200, **options)

    def test_blocked_stops_where_rounding_makes_the_residual_rise_again(self, tmp_path):
        residuals = iterate(start(13, 11), 1500)
        dips = {
            now for now, later in zip(residuals[:-1], residuals[1:], strict=True) if now < later
        }
        assert dips
        for tolerance in [0.0, *sorted(dips)[-3:]]:
            options = dict(tolerance=tolerance, backend=self.backend, kernel="blocked")
            assert_solves(tmp_path, 13, 11, 1500, **options)

    @pytest.mark.parametrize("queue", [1, 2, 3])
    def test_passes_queued_past_the_stop_or_a_snapshot_change_nothing(self, tmp_path, queue):
        expected = start(150, 70)
        tolerance = iterate(expected, 170)[-1]
        problem = dict(nx=150, ny=70, init="random", tolerance=repr(tolerance))
        snapshots = dict(snapshot_every=85, snapshot_dir=tmp_path)
        [result] = solve(backend=self.backend, queue=queue, **problem, **snapshots)
        assert result["iterations"] == 170 and len(list(tmp_path.iterdir())) == 2
        assert_same_bits(tmp_path / "snapshot_000170.npy", expected)

    @pytest.mark.parametrize("path", ["host-staged", "device-packed"])
    @pytest.mark.parametrize(
        ("kernel", "every", "stride"),
        [("reference", 1, 1), ("fused", 10, 1000), ("blocked", 7, 3), ("blocked", 13, 4)],
    )
    def test_snapshots(self, tmp_path, path, kernel, every, stride):
        options = dict(backend=self.backend, kernel=kernel)
        assert_snapshots(tmp_path / "new" / "folder", 301, 245, 30, every, stride, path, **options)
