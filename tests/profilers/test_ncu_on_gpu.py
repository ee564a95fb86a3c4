"""The Nsight Compute recipes in docs/nsight.md."""

import csv

from harness import program, require_gpu, run, tool


def profiled_launches(selection, **env):
    require_gpu()
    measure = ["--clock-control", "none", "--csv", "--metrics", "launch__grid_size"]
    command = [tool("ncu"), "--nvtx", "--nvtx-include", selection, *measure]
    output = run(*command, program("launching_program"), env=env).stdout
    assert "finished" in output
    rows = csv.DictReader(line for line in output.splitlines() if line.startswith('"'))
    return [(row["Kernel Name"].partition("(")[0], int(row["Metric Value"])) for row in rows]


def test_the_capture_window_selects_its_kernels():
    launches = profiled_launches("x3d2@capture", X3D2_NVTX_CAPTURE="loop1:4-5")
    assert launches == [("update", 4), ("pack", 4), ("update", 5)]


def test_a_push_pop_range_selects_its_kernels():
    assert profiled_launches("loop1/") == [("update", step) for step in range(1, 11)]
    assert profiled_launches("io@write/") == [("pack", step) for step in range(1, 11)]
