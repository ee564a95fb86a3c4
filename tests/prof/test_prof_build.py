"""x3d2-prof under the settings with which packagers build everything."""

import json
import os

from harness import SOURCE_DIR, run


def test_the_recorders_flattened_paths_are_compiled_apart_from_its_other_files(tmp_path):
    off = ("BUILD_TESTS", "BUILD_EXAMPLES", "WITH_CUDA", "WITH_FORTRAN")
    on = ("UNITY_BUILD", "INTERPROCEDURAL_OPTIMIZATION", "EXPORT_COMPILE_COMMANDS")
    options = [f"-DX3D2_NVTX_{name}=OFF" for name in off] + [f"-DCMAKE_{name}=ON" for name in on]
    options += ["-DCMAKE_CXX_FLAGS=-flto", f"-DNVTX3_ROOT={os.environ['NVTX3_INCLUDE_DIR']}"]
    run(os.environ["CMAKE"], "-S", SOURCE_DIR, "-B", tmp_path, *options)
    steps = json.loads((tmp_path / "compile_commands.json").read_text())
    for name in ("nvtx_tool.cpp", "thread_log.cpp"):
        [flags] = [step["command"].split() for step in steps if step["file"].endswith(f"/{name}")]
        assert [flag for flag in flags if flag.startswith(("-flto", "-fno-lto"))][-1] == "-fno-lto"
