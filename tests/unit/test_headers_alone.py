"""No header relies on another's having been included first."""

import os

from compiling import COMPILED, INCLUDE, NVTX, STRICT, compile_cxx, every_way


@every_way
def test_each_header_compiles_alone(switch):
    headers = [INCLUDE / "x3d2/nvtx.hpp", INCLUDE / "x3d2/nvtx.h", *INCLUDE.glob("x3d2/nvtx/*.h*")]
    if COMPILED[0] not in switch:
        headers.remove(INCLUDE / "x3d2/nvtx/implementation.hpp")
    if switch == NVTX:
        headers += INCLUDE.glob("x3d2/nvtx/detail/**/*.h*")
    if not os.path.exists(f"{NVTX[-1]}/cuda.h"):  # NVTX alone, with no toolkit
        headers = [h for h in headers if not switch or h.name != "cuda.hpp"]
    assert len(headers) > 10
    for header in headers:
        compile_cxx(f"#include <{header.relative_to(INCLUDE)}>\nint i;", *switch, *STRICT)
