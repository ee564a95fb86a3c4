"""The headers raise no warning under strict flags, and leave nothing unasked for in a file."""

import os
import re

import pytest
from compiling import COMPILED, INCLUDE, STRICT, compile_cxx, every_way
from harness import SOURCE_DIR, run


@every_way
def test_the_whole_api_is_clean_under_strict_flags(switch):
    source = (SOURCE_DIR / "tests/unit/whole_api.cpp").read_text()
    if COMPILED[0] in switch:
        source += "#include <x3d2/nvtx/implementation.hpp>"
    flags = [*STRICT, "-Wsign-conversion", "-Wold-style-cast", "-fno-exceptions", "-fno-rtti"]
    flags += [
        "-Weffc++",
        "-Wswitch-default",
        "-Wswitch-enum",
        "-Wctad-maybe-unsupported",
        "-Wundef",
    ]
    flags += [
        "-Wzero-as-null-pointer-constant",
        "-Wcast-qual",
        "-Wextra-semi",
        "-Wdouble-promotion",
    ]
    if "clang" not in compile_cxx("", "-E", "-dM").stdout:
        flags += ["-Wuseless-cast", "-Wduplicated-branches", "-Wlogical-op", "-Wredundant-decls"]
    compile_cxx(source, *switch, *flags, "-O2", "-S", "-o", os.devnull)


@pytest.mark.parametrize("level", ["-O0", "-O2"])
@every_way
def test_a_file_with_no_range_has_no_code_and_no_initialiser(switch, level):
    source = "#include <x3d2/nvtx.hpp>\n#include <x3d2/nvtx/fields.hpp>\nvoid only() {}"
    text = compile_cxx(source, *switch, level, "-S", "-o", "-").stdout
    assert re.findall(r"\.type\s+(\w+),\s*.function", text) == ["_Z4onlyv"]


@every_way
def test_the_c_header_is_c99(switch):
    source = SOURCE_DIR / "tests/bindings/c_program.c"
    run(os.environ["CC"], "-std=c99", f"-I{INCLUDE}", *switch, *STRICT, "-fsyntax-only", source)
