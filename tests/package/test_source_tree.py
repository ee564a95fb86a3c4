"""add_subdirectory, FetchContent, and where NVTX comes from."""

import os
import shutil

import pytest
from consuming import (
    CMAKE,
    NO_NVTX,
    NVTX_DIR,
    WITH_NVTX,
    build,
    configure,
    copy_project,
    link_line,
)
from harness import SOURCE_DIR, run, tool
from spying import Spied


@pytest.fixture
def library(tmp_path):
    """Only the library's own folders, so a consumer that reached for more would fail."""
    copy = tmp_path / "x3d2 nvtx"
    for folder in ("cmake", "include", "bindings", "docs"):
        shutil.copytree(SOURCE_DIR / folder, copy / folder)
    for name in ("CMakeLists.txt", "LICENSE", "README.md"):
        shutil.copy(SOURCE_DIR / name, copy)
    return copy


@pytest.fixture
def consumer(tmp_path):
    return copy_project("tests/package/cxx", tmp_path / "consumer")


def as_git_url(folder):
    git = [tool("git"), "-C", folder, "-c", "user.name=test", "-c", "user.email=test@invalid"]
    for command in (["init", "-b", "main"], ["add", "."], ["commit", "-m", "Copy"]):
        run(*git, *command)
    return folder.as_uri()


@pytest.mark.parametrize("switch", ["ON", "OFF"])
@pytest.mark.parametrize("way", ["FROM_DIRECTORY", "FROM_GIT"])
def test_a_cxx_consumer(library, consumer, way, switch):
    source = library if way == "FROM_DIRECTORY" else as_git_url(library)
    nvtx = WITH_NVTX if switch == "ON" else NO_NVTX
    configure(consumer, **{way: source}, X3D2_NVTX=switch, **nvtx)
    assert "bindings" not in build(consumer)
    seen = Spied(consumer / "out/app")
    on = (["push solve", "pop solve"], "active\n")
    assert (seen.lines, seen.stdout) == (on if switch == "ON" else ([], "compiled out\n"))


def test_a_c_consumer_keeps_its_linker(library, tmp_path):
    project = copy_project("tests/package/c", tmp_path / "c", "c_program.c", "functions_library.c")
    configure(project, FROM_DIRECTORY=library, **WITH_NVTX)
    assert f"{os.environ['CC']} " in link_line(build(project), "app")
    assert "push step" in Spied(project / "out/app").lines


def test_nvtx_from_an_existing_target(library, consumer):
    configure(consumer, FROM_DIRECTORY=library, WITH_OWN_NVTX_TARGET=NVTX_DIR, **NO_NVTX)
    assert NVTX_DIR.rstrip("/") in build(consumer)


def test_no_nvtx_names_the_ways_out(library, consumer):
    message = configure(consumer, status=1, FROM_DIRECTORY=library, **NO_NVTX).stderr
    for way in ("CUDAToolkit_ROOT", "NVTX3_ROOT", "nvtx3::nvtx3-c", "X3D2_NVTX=OFF"):
        assert way in message


def test_a_wrong_hint_is_an_error(library, consumer, tmp_path):
    result = configure(consumer, status=1, FROM_DIRECTORY=library, NVTX3_ROOT=tmp_path / "nowhere")
    assert "NVTX3_ROOT is" in result.stderr and "nowhere" in result.stderr


def test_a_top_level_build_fetches_nvtx_and_installs_it(library, consumer, tmp_path):
    # A copy laid out as NVTX's repository stands in for the download.
    shutil.copytree(f"{NVTX_DIR}/nvtx3", tmp_path / "fetched/c/include/nvtx3")
    nothing_else = {f"X3D2_NVTX_BUILD_{part}": "OFF" for part in ("TESTS", "EXAMPLES", "TOOLS")}
    fetched = {"FETCHCONTENT_SOURCE_DIR_NVTX3": tmp_path / "fetched"}
    assert "fetching" in configure(library, **fetched, **nothing_else, **NO_NVTX).stdout
    run(CMAKE, "--install", library / "out", "--prefix", tmp_path / "installed")
    configure(consumer, CMAKE_PREFIX_PATH=tmp_path / "installed", **NO_NVTX)
    build(consumer)
    assert run(consumer / "out/app").stdout == "no tool\n"
