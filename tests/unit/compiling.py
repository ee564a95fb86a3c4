"""Runs the compiler on a piece of source."""

import os

import pytest
from harness import SOURCE_DIR, run

INCLUDE = SOURCE_DIR / "include"
NVTX = ["-DX3D2_NVTX", "-isystem", os.environ["NVTX3_INCLUDE_DIR"]]
STRICT = ["-Wall", "-Wextra", "-Wpedantic", "-Wshadow", "-Wconversion", "-Werror"]
PRELUDE = (
    "#include <x3d2/nvtx/format.hpp>\n#include <x3d2/nvtx.hpp>\nnamespace nvtx = x3d2::nvtx;\n"
)
COMPILED = ["-DX3D2_NVTX_COMPILED"]
every_way = pytest.mark.parametrize(
    "switch", [NVTX, [*NVTX, *COMPILED], []], ids=["on", "compiled", "off"]
)


def compile_cxx(source, *flags, status=0):
    compiler = [os.environ["CXX"], f"-std=c++{os.environ['CXX_STANDARD']}", f"-I{INCLUDE}"]
    mode = [] if {"-S", "-E"} & set(flags) else ["-fsyntax-only"]
    return run(*compiler, *mode, *flags, "-x", "c++", "-", input=source, status=status)
