import os

import pytest

pytest.register_assert_rewrite("profiling")

from real_mpi import mpi, mpis  # noqa: E402, F401  (fixtures)
from sanitizing import no_sanitizer_reports, pytest_collection_modifyitems  # noqa: E402, F401

LAUNCHERS = ("SLURM_", "PMI", "OMPI_COMM", "PBS_", "LSB_", "RANK", "TORCHELASTIC")
LAUNCHERS += ("FLUX_", "PALS_", "MV2_")


@pytest.fixture(autouse=True)
def scratch_folder(tmp_path, tmp_path_factory, monkeypatch):
    """Each test runs in an empty folder, outside any launcher, terminal or other tool."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TMPDIR", str(tmp_path_factory.mktemp("t")))
    for name in list(os.environ):
        if name.startswith((*LAUNCHERS, "CUDA_INJ")):
            monkeypatch.delenv(name)
    # So that only the tests of the layout depend on it.
    monkeypatch.setenv("COLUMNS", "1000")
    monkeypatch.setenv("LINES", "300")


@pytest.fixture
def short_socket_paths(monkeypatch):
    """Open MPI's sockets need a shorter path than the test's own TMPDIR."""
    monkeypatch.delenv("TMPDIR")
