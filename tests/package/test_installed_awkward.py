"""Consumers whose code, flags or CMake get in the package's way."""

import pytest
from consuming import WITH_NVTX, build, configure, copy_project
from harness import run
from spying import Spied


@pytest.fixture(scope="module")
def awkward(prefix, tmp_path_factory):
    project = copy_project("tests/package/awkward", tmp_path_factory.mktemp("awkward") / "project")
    configure(project, CMAKE_PREFIX_PATH=prefix, **WITH_NVTX)
    build(project)
    return project / "out"


@pytest.mark.parametrize("library", ["STATIC", "SHARED"])
def test_an_exception_that_leaves_an_instrumented_library_closes_its_functions(awkward, library):
    assert Spied(awkward / f"catcher_{library}").outline("functions") == "thrower() { } !"


def test_neither_the_hooks_nor_the_spy_call_operator_new_from_an_event(awkward):
    assert run(awkward / "locking_new", timeout=30).stdout == "111passed"


def test_the_spy_builds_under_any_flags(prefix, tmp_path):
    project = copy_project("tests/package/cxx", tmp_path / "consumer")
    flags = "-DNVTX_DISABLE -fno-exceptions"
    configure(project, CMAKE_PREFIX_PATH=prefix, CMAKE_CXX_FLAGS=flags, **WITH_NVTX)
    build(project, "solver_test")
    assert run(project / "out/solver_test").stdout == "0 passed"


def test_nvtx_disable_compiles_the_hooks_out(prefix, tmp_path):
    project = copy_project("tests/package/c", tmp_path / "c", "c_program.c", "functions_library.c")
    flags = dict.fromkeys(("CMAKE_C_FLAGS", "CMAKE_CXX_FLAGS"), "-DNVTX_DISABLE")
    configure(project, CMAKE_PREFIX_PATH=prefix, **flags, **WITH_NVTX)
    build(project)
    assert Spied(project / "out/app").stdout == "0 0"
    assert Spied(project / "out/instrumented").lines == []


def test_a_function_that_cannot_enable_cxx_is_told_what_to_do(prefix, tmp_path):
    (tmp_path / "CMakeLists.txt").write_text("""
        cmake_minimum_required(VERSION 3.25)
        project(in_function LANGUAGES C)
        function(find_dependencies)
          find_package(x3d2_nvtx REQUIRED)
        endfunction()
        find_dependencies()""")
    message = configure(tmp_path, status=1, CMAKE_PREFIX_PATH=prefix, **WITH_NVTX).stderr
    assert "Add CXX to the languages of project()" in " ".join(message.split())
