"""Prints how long an annotated file takes to compile, and exits with 1 if a target is missed.

compile_time_benchmark.py INCLUDE_DIR NVTX_INCLUDE_DIR
"""

import os
import resource
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

REPETITIONS = 7

# For each form: its header, one range, and its options. The first is the yardstick.
FORMS = {
    "nvtx3.hpp": ("nvtx3/nvtx3.hpp", 'nvtx3::scoped_range range{"step #"}', []),
    "Header-only": ("x3d2/nvtx.hpp", 'X3D2_NVTX_RANGE("step #")', []),
    "Compiled": ("x3d2/nvtx.hpp", 'X3D2_NVTX_RANGE("step #")', ["-DX3D2_NVTX_COMPILED"]),
}

# The most for one range, in times the yardstick.
TARGETS = {
    "g++": {"Header-only": 1.25, "Compiled": 0.15},
    "clang++": {"Header-only": 1.6, "Compiled": 0.15},
    "nvcc": {},
}


def cpu_seconds(command: list[str]) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(command, check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def least_seconds(compiler: list[str], ranges: int, folder: Path) -> dict[str, float]:
    """By form, over runs that take turns."""
    commands = {}
    for form, (header, annotation, options) in FORMS.items():
        source = folder / f"{form}.{'cu' if compiler[0] == 'nvcc' else 'cpp'}"
        function = f"void step#() {{ {annotation}; work(); }}\n"
        functions = "".join(function.replace("#", str(index)) for index in range(ranges))
        source.write_text(f"#include <{header}>\nvoid work();\n{functions}")
        commands[form] = [*compiler, *options, "-c", str(source), "-o", str(folder / "out.o")]
    rounds = [[cpu_seconds(command) for command in commands.values()] for _ in range(REPETITIONS)]
    return {form: min(times) for form, times in zip(FORMS, zip(*rounds))}


def main(include_dir: str, nvtx_dir: str) -> int:
    if not os.path.exists(f"{nvtx_dir}/nvtx3/nvtx3.hpp"):
        sys.exit(f"{nvtx_dir} has no nvtx3.hpp to compare with; it comes with CUDA 12.9 and later")
    options = ["-std=c++17", "-O2", "-DX3D2_NVTX", f"-I{include_dir}", f"-I{nvtx_dir}"]
    missed = []
    print("| Compiler | Ranges | nvtx3.hpp | Header-only | Compiled |\n|---|--:|--:|--:|--:|")
    for compiler, targets in TARGETS.items():
        for ranges in (1, 100) if shutil.which(compiler) else ():
            with tempfile.TemporaryDirectory() as folder:
                seconds = least_seconds([compiler, *options], ranges, Path(folder))
            theirs = seconds.pop("nvtx3.hpp")
            cells = " | ".join(f"{ours / theirs:.2f}" for ours in seconds.values())
            print(f"| {compiler} | {ranges} | {theirs:.2f} s | {cells} |", flush=True)
            if ranges == 1:
                slow = [form for form, most in targets.items() if seconds[form] > most * theirs]
                missed += [f"MISSED: {compiler}, {form}" for form in slow]
    print(*missed, sep="\n")
    return int(bool(missed))


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
