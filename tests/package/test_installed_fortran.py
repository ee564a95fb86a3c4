import os
import shutil

import pytest
from consuming import (
    NO_NVTX,
    NVTX_DIR,
    WITH_NVTX,
    build,
    configure,
    copy_project,
    from_manual,
    link_line,
)
from harness import SOURCE_DIR, run
from spying import Spied


@pytest.mark.parametrize(("first_language", "switch"), [("Fortran", "ON"), ("NONE", "OFF")])
def test_a_fortran_project_keeps_its_linker_and_flags(prefix, tmp_path, first_language, switch):
    sources = ["solver_program.f90", "functions_fortran.f90"]
    project = copy_project("tests/package/fortran", tmp_path / "fortran", *sources)
    options = {"FIRST_LANGUAGE": first_language, "CMAKE_Fortran_FLAGS": "-fopenmp"}
    nvtx = WITH_NVTX if switch == "ON" else NO_NVTX
    configure(project, CMAKE_PREFIX_PATH=prefix, X3D2_NVTX=switch, **options, **nvtx)
    commands = build(project)
    for program in ("app", "instrumented"):
        assert {os.environ["FC"], "-fopenmp"} <= set(link_line(commands, program).split())
    seen = Spied(project / "out/app")
    assert (seen.stdout, len(seen.lines)) == (("T\n", 12) if switch == "ON" else ("F\n", 0))
    instrumented = Spied(project / "out/instrumented").lines
    assert ("push m_flow::step@functions" in instrumented) == (switch == "ON")


def test_the_documented_lines_for_makefiles(prefix, tmp_path):
    shutil.copy(SOURCE_DIR / "tests/bindings/solver_program.f90", tmp_path / "solver.f90")
    shutil.copy(SOURCE_DIR / "tests/bindings/c_program.c", tmp_path / "app.c")
    lines = from_manual("docs/fortran-and-c.md", "makefile lines")
    run("sh", "-ec", lines, env={"PREFIX": prefix, "NVTX": NVTX_DIR}, cwd=tmp_path)
    assert Spied(tmp_path / "solver").lines.count("push ADIOS2_I/O_Step") == 3
    assert "push write@io" in Spied(tmp_path / "app").lines


def test_fortran_may_be_enabled_in_a_later_directory_only(prefix, tmp_path):
    copy_project(
        "tests/package/fortran", tmp_path / "later", "solver_program.f90", "functions_fortran.f90"
    )
    (tmp_path / "CMakeLists.txt").write_text("""
        cmake_minimum_required(VERSION 3.25)
        project(outer LANGUAGES CXX)
        find_package(x3d2_nvtx REQUIRED)
        add_subdirectory(later)""")
    configure(tmp_path, CMAKE_PREFIX_PATH=prefix, FIRST_LANGUAGE="Fortran", **WITH_NVTX)
    build(tmp_path)
    assert Spied(tmp_path / "out/later/app").lines.count("push ADIOS2_I/O_Step") == 3
