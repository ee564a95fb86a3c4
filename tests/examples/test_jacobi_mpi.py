import pytest
from examples.jacobi_model import KERNELS, assert_snapshots, assert_solves, mpirun
from harness import program

LONG_RUN = "--backend cpu --size 500 --iterations 1e9 --tolerance 0".split()


def own_lines(result):
    return [line for line in result.stderr.splitlines() if line.startswith("jacobi: ")]


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize("ranks", [1, 2, 3])
def test_uneven_split_gives_the_grid_of_one_process(tmp_path, ranks, kernel):
    assert_solves(tmp_path, 530, 105, 60, ranks=ranks, backend="cpu", kernel=kernel)


@pytest.mark.parametrize("ny", [5, 6, 9, 22, 170])
def test_slabs_with_no_interior_and_with_a_thin_one(tmp_path, ny):
    assert_solves(tmp_path, 40, ny, 45, ranks=3, backend="cpu", kernel="blocked")


def test_all_ranks_stop_on_the_same_iteration(tmp_path):
    options = dict(tolerance=1e-4, ranks=3, backend="cpu", kernel="blocked")
    assert_solves(tmp_path, 50, 90, 10**4, **options)


@pytest.mark.parametrize(
    ("stride", "path"), [(1, "host-staged"), (7, "device-packed"), (80, "host-staged")]
)
def test_snapshots(tmp_path, stride, path):
    assert_snapshots(tmp_path, 95, 102, 30, 13, stride, path, ranks=3, backend="cpu")


def test_only_one_rank_prints():
    options = "--backend cpu --size 64 --iterations 1".split()
    lines = mpirun(2, program("jacobi"), *options).stdout.splitlines()
    assert len(lines) == 3 and lines[0].endswith("2 ranks")


def test_more_ranks_than_rows():
    result = mpirun(3, program("jacobi"), "--backend", "cpu", "--size", 4, status=2)
    [line] = own_lines(result)
    assert "more ranks (3) than inner rows (2)" in line


def test_failure_of_one_rank_in_mid_run_ends_the_job(tmp_path):
    (tmp_path / "snapshot_000100.npy").mkdir()
    options = [*LONG_RUN, "--snapshot-every", 50, "--snapshot-dir", tmp_path]
    [line] = own_lines(mpirun(3, program("jacobi"), *options, status=1))
    assert "rank 0: cannot write" in line


def test_failure_of_a_later_rank_ends_the_job():
    script = '[ "$OMPI_COMM_WORLD_RANK" = 1 ] && ulimit -v 1000000; exec "$@"'
    options = ["--backend", "cpu", "--size", 12000]
    result = mpirun(2, "sh", "-c", script, "sh", program("jacobi"), *options, status=1)
    [line] = own_lines(result)
    assert "rank 1: too little host memory" in line
