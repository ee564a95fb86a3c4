from harness import nsys_counts, nsys_profile, program
from test_nsys import ON_WINDOW


def test_the_example_shows_its_three_ranges(tmp_path):
    nsys_profile(
        tmp_path / "report", program("jacobi_fortran"), 64, 1000, env={"OMP_NUM_THREADS": 1}
    )
    assert nsys_counts(tmp_path / "report") == {":main_loop": 1, ":loop1": 1000, ":loop2": 1000}


def test_the_window_works_from_fortran(tmp_path):
    env = {"X3D2_NVTX_CAPTURE": "loop1:101-200", "OMP_NUM_THREADS": 1}
    command = [program("jacobi_fortran"), 64, 300]
    result = nsys_profile(tmp_path / "report", *command, options=ON_WINDOW, env=env)
    assert "after 300 iterations" in result.stdout
    assert nsys_counts(tmp_path / "report") == {"x3d2:capture": 1, ":loop1": 100, ":loop2": 99}
