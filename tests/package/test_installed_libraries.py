"""Annotated libraries that are installed, and the programs that use them."""

import os

import pytest
from consuming import CMAKE, NO_NVTX, WITH_NVTX, build, configure, copy_project
from harness import SOURCE_DIR, run
from spying import Spied


def test_built_switched_on_they_link_into_a_program_that_is_off(prefix, tmp_path):
    sources = ["c_forms.c", "functions_library.c", "solver_program.f90", "compat_program.f90"]
    library = copy_project("tests/package/libraries", tmp_path / "library", *sources)
    fortran = {"WITH_FORTRAN": "FC" in os.environ}
    configure(library, CMAKE_PREFIX_PATH=prefix, **fortran, **WITH_NVTX)
    build(library)
    run(CMAKE, "--install", library / "out", "--prefix", tmp_path / "installed")

    user = library / "user"
    paths = f"{prefix};{tmp_path / 'installed'}"
    configure(user, CMAKE_PREFIX_PATH=paths, X3D2_NVTX="OFF", **fortran, **NO_NVTX)
    build(user)
    outputs = {"c_forms": "5", "instrumented": ""}
    if "FC" in os.environ:
        outputs |= {"solver_program": "F\n", "compat_program": "-2\n"}
    for name, output in outputs.items():
        seen = Spied(user / "out" / name)
        assert (seen.stdout, seen.lines) == (output, [])


@pytest.mark.parametrize("as_subproject", [False, True])
def test_a_library_exports_the_package_to_its_users(prefix, tmp_path, as_subproject):
    library = copy_project("tests/package/exporting", tmp_path / "library")
    origin = {"CHECKOUT": SOURCE_DIR} if as_subproject else {"CMAKE_PREFIX_PATH": prefix}
    configure(library, **origin, **WITH_NVTX)
    build(library)
    installed = tmp_path / "installed"
    run(CMAKE, "--install", library / "out", "--prefix", installed)

    user = library / "user"
    paths = installed if as_subproject else f"{installed};{prefix}"
    configure(user, CMAKE_PREFIX_PATH=paths, X3D2_NVTX="OFF", **NO_NVTX)
    build(user)
    assert Spied(user / "out/app").lines[0] == "push solve"
    assert Spied(user / "out/app", env={"X3D2_NVTX": "0"}).lines == []
