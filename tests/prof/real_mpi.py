"""Builds and launches programs with Open MPI and with MPICH, under Debian's names for each."""

import functools
import os
from pathlib import Path

import pytest
import sanitizing
from harness import MPI_SETTINGS, program, run, tool

SOURCES = Path(__file__).parent / "programs/mpi"


class Mpi:
    def __init__(self, name, folder):
        self.name, self.folder = name, folder
        self.build = functools.cache(self._build)

    def _build(self, source, *flags):
        fortran = source.endswith(".F90")
        compiler = tool(f"{'mpifort' if fortran else 'mpicxx'}.{self.name}")
        if not fortran:
            flags += ("-DOMPI_SKIP_MPICXX", "-DMPICH_SKIP_MPICXX", "-ldl")
            flags += ("-isystem", os.environ["NVTX3_INCLUDE_DIR"])
        if not fortran and self.name == "mpich":  # Open MPI leaks.
            flags += tuple(sanitizing.FLAGS)
        built = self.folder / f"{Path(source).stem}{self.build.cache_info().misses}"
        run(compiler, SOURCES / source, *flags, "-o", built)
        return built

    def launcher(self, ranks):
        return [tool(f"mpirun.{self.name}"), "-n", ranks]

    def profile(self, ranks, command, flags=("--mpi",)):
        """Runs each rank under x3d2-prof. Returns the ranks' files, and what rank 0 printed."""
        under = [program("x3d2-prof"), "run", *flags, "-o", "p.%r.json", "--"]
        printed = run(*self.launcher(ranks), *under, *command, env=MPI_SETTINGS).stderr
        return [f"p.{rank}.json" for rank in range(ranks)], printed


@pytest.fixture(scope="session")
def mpis(tmp_path_factory):
    return {name: Mpi(name, tmp_path_factory.mktemp(name)) for name in ("openmpi", "mpich")}


@pytest.fixture(params=["openmpi", "mpich"])
def mpi(request, mpis, short_socket_paths):
    return mpis[request.param]
