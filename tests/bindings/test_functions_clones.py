"""Functions with `target_clones` get their names, from either symbol reader."""

import os
import platform
from pathlib import Path

import pytest
from harness import SOURCE_DIR, program, run
from spying import Spied

SOURCE = Path(__file__).with_name("functions_clones.c")
OUTLINE = "library_entry { scale { shift { } } }"
PROJECT = f"""
cmake_minimum_required(VERSION 3.25)
project(clones C)
add_subdirectory("{SOURCE_DIR}" x3d2-nvtx)
add_library(plain MODULE "{SOURCE}")
add_library(marked_branches MODULE "{SOURCE}")
target_compile_options(marked_branches PRIVATE -fcf-protection)
target_link_options(marked_branches PRIVATE LINKER:-z,ibtplt)
add_executable(app "{SOURCE}")
foreach(target IN ITEMS plain marked_branches app)
  x3d2_nvtx_instrument_functions(${{target}})
  target_compile_options(${{target}} PRIVATE -g -O2)
endforeach()
"""

pytestmark = pytest.mark.skipif(platform.machine() != "x86_64", reason="the clones are for x86-64")


@pytest.fixture(scope="module", params=["backtrace", "dw"])
def built(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp(request.param)
    (folder / "CMakeLists.txt").write_text(PROJECT)
    cmake = os.environ.get("CMAKE", "cmake")
    options = [
        f"-DX3D2_NVTX_SYMBOL_READER={request.param}",
        f"-DNVTX3_ROOT={os.environ['NVTX3_INCLUDE_DIR']}",
    ]
    run(cmake, "-S", folder, "-B", folder / "out", *options)
    run(cmake, "--build", folder / "out")
    return folder / "out"


@pytest.mark.parametrize("name", ["plain", "marked_branches"])
def test_in_a_shared_library(built, name):
    seen = Spied(program("functions_program"), "plugin", built / f"lib{name}.so")
    assert seen.outline("functions") == f"main {{ {OUTLINE} }}"
    shift = seen.first("push shift@functions")
    assert Path(shift.file).name == SOURCE.name
    assert "int shift(" in SOURCE.read_text().splitlines()[int(shift.line) - 1]


def test_in_an_executable(built):
    assert Spied(built / "app").outline("functions") == f"main {{ {OUTLINE} }}"
