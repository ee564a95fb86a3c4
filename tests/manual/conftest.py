import os
import sys
from pathlib import Path

import pytest
from follow import follow_pages
from harness import BUILD_DIR, MPI_SETTINGS, SOURCE_DIR, program, tool

BUILDS = r"\./dev |^cmake |^ctest |^cp -r|\$PREFIX|benchmark\.py|follow\.py"
NEEDS_ADIOS2 = r"--snapshot-format bp|read_snapshots"


@pytest.fixture
def follow_manual(tmp_path):
    """Follows pages in a folder that looks like a clone which has been built."""
    tool("mpirun"), tool("nsys"), program("prof_ranks"), pytest.importorskip("nvtx")
    (tmp_path / "build").mkdir()
    for preset in ("default", "demo"):
        (tmp_path / "build" / preset).symlink_to(BUILD_DIR)
    (tmp_path / "tests").symlink_to(SOURCE_DIR / "tests")
    path = f"{BUILD_DIR / 'bin'}:{Path(sys.executable).parent}:{os.environ['PATH']}"

    def follow(pages, app, *left_out):
        skip = "|".join([BUILDS, NEEDS_ADIOS2, *left_out])
        return follow_pages(pages, tmp_path, program(app), skip, MPI_SETTINGS | {"PATH": path})

    return follow
