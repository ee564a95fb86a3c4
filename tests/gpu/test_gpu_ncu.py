"""Nsight Compute, filtered by range, shows CUDA source for more than one kernel of a file."""

import re

import pytest
from harness import program, run, tool


@pytest.mark.parametrize(
    ("command", "ranges", "lines"),
    [
        (
            "jacobi --size 512 --iterations 1 --kernel reference",
            ["loop1/", "loop2/"],
            {"sweep": "raise_residual(residual, change);", "copy_back": "current[n] = next[n];"},
        ),
        (
            "matmul --size 256 --repeat 1",
            ["matmul@naive/", "matmul@tiled/"],
            {"naive": "c[row * in.n + column] = sum;", "tiled": "a[y][x] = next_a;"},
        ),
    ],
)
def test_source_of_two_kernels_of_one_file(tmp_path, command, ranges, lines):
    name, *options = command.split()
    ncu = [tool("ncu"), "--clock-control", "none", "--section", "SourceCounters", "--nvtx"]
    ncu += [word for each in ranges for word in ("--nvtx-include", each)]
    ncu += ["--import-source", "yes", "-o", tmp_path / "report"]
    result = run(*ncu, program(name), *options, status=None)
    if "ERR_NVGPUCTRPERM" in result.stdout:
        pytest.skip("this user may not read the GPU's counters")
    assert result.returncode == 0, result.stdout + result.stderr
    assert re.findall(r'Profiling "(\w+)', result.stdout) == list(lines)

    for kernel, line in lines.items():
        show = ["--kernel-name", kernel, "--page", "source", "--print-source", "cuda"]
        assert line in run(tool("ncu"), "--import", tmp_path / "report.ncu-rep", *show).stdout
