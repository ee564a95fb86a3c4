import numpy as np
import pytest
from examples.jacobi_model import iterate, solve, start
from harness import program, run

Image = pytest.importorskip("PIL.Image")


@pytest.fixture(autouse=True)
def require_libpng():
    if "no libpng" in run(program("jacobi"), "--help").stdout:
        pytest.skip("jacobi was built without libpng")


def test_heat_map_runs_from_black_to_white(tmp_path):
    solve(backend="cpu", nx=90, ny=40, iterations=300, image=tmp_path / "heat.png")
    pixels = np.asarray(Image.open(tmp_path / "heat.png"))
    assert pixels.shape == (40, 90, 3)
    assert (pixels[:, 0] == 255).all() and (pixels[:, -1] == 0).all()

    grid = start(90, 40, "edge")
    iterate(grid, 300)
    red_by_heat = pixels[..., 0].ravel()[np.argsort(grid.ravel())].astype(int)
    assert (np.diff(red_by_heat) >= 0).all() and len(set(red_by_heat)) > 100


def test_large_grid_is_thinned(tmp_path):
    problem = dict(backend="cpu", nx=4100, ny=31, iterations=0, init="random")
    solve(**problem, image=tmp_path / "heat.png")
    red = np.asarray(Image.open(tmp_path / "heat.png"))[..., 0]
    expected = np.interp(start(4100, 31)[::3, ::3], np.linspace(0, 1, 5), [0, 80, 220, 255, 255])
    assert np.array_equal(red, expected.round())


@pytest.mark.parametrize(
    ("options", "cause"),
    [("--image missing/a.png", "cannot write"), ("--image a --output ./a", "the same file")],
)
def test_refused_before_the_run(tmp_path, options, cause):
    result = run(program("jacobi"), "--backend", "cpu", *options.split(), cwd=tmp_path, status=1)
    assert cause in result.stderr and result.stdout == ""
