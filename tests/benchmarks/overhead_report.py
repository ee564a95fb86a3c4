"""Prints the library's table of docs/overhead.md, and exits with 1 if a target is missed.

overhead_report.py PROGRAM PROGRAM_ON_A_SHARED_LIBRARY COMPILER INCLUDE_DIR NVTX_INCLUDE_DIR
"""

import json
import math
import os
import re
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

REPETITIONS = 7
TIMINGS = 31
PEER = "nvtx3::scoped_range"

# The most instructions that g++ may take, with no tool and under the idle one.
TARGETS = {
    "scoped_range": (3, 150),
    "X3D2_NVTX_RANGE": (3, 120),
    "X3D2_NVTX_FUNC_RANGE_IN": (3, 120),
    "X3D2_NVTX_QUALIFIED_FUNC_RANGE": (3, 120),
    "C, push and pop": (8, math.inf),
    "Fortran, nvtx_push and nvtx_pop": (20, math.inf),
}
MOST_COMPILE_TIME = 1.5


def run(command: list[str], switch: str = "1", source: str | None = None) -> str:
    env = {name: value for name, value in os.environ.items() if "NVTX" not in name}
    env["X3D2_NVTX"] = switch
    done = subprocess.run(
        command, env=env, input=source, text=True, capture_output=True, check=True
    )
    return done.stdout


def net_of_loop(costs: dict[str, float]) -> dict[str, float]:
    return {name: cost - costs["no range"] for name, cost in costs.items() if name != "no range"}


def instructions(program: list[str], switch: str) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as folder:
        callgrind = ["valgrind", "--tool=callgrind", f"--callgrind-out-file={folder}/out"]
        callgrind += ["--toggle-collect=counted", "--dump-after=counted"]
        costs = {}
        for index, line in enumerate(run([*callgrind, *program, "--count"], switch).splitlines()):
            count, name = line.split(" ", 1)
            dump = Path(folder, f"out.{index + 1}").read_text()
            costs[name] = int(re.findall(r"^totals: (\d+)", dump, re.MULTILINE)[0]) / int(count)
    return net_of_loop(costs)


def nanoseconds(program: list[str], switch: str) -> dict[int, dict[str, float]]:
    """By thread count, the least CPU time for each range on each thread."""
    options = ["--benchmark_format=json", "--benchmark_min_time=0.01"]
    options += [f"--benchmark_repetitions={TIMINGS}", "--benchmark_enable_random_interleaving"]
    costs: dict[int, dict[str, float]] = {1: {}, 2: {}}
    for row in json.loads(run([*program, *options], switch))["benchmarks"]:
        if row["run_type"] == "iteration":
            name, least = row["name"].partition("/")[0], costs[row["threads"]]
            least[name] = min(row["cpu_time"], least.get(name, row["cpu_time"]))
    return {threads: net_of_loop(least) for threads, least in costs.items()}


def compile_seconds(compiler: list[str], header: str, guard: str) -> float:
    source = f'#include <{header}>\nvoid work(); void f() {{ {guard} range{{"a"}}; work(); }}'
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    run([*compiler, "-std=c++17", "-O2", "-c", "-x", "c++", "-", "-o", os.devnull], source=source)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def compile_time_ratio(compiler: list[str]) -> float:
    peers = [("x3d2/nvtx.hpp", "x3d2::nvtx::scoped_range"), ("nvtx3/nvtx3.hpp", PEER)]
    rounds = [[compile_seconds(compiler, *peer) for peer in peers] for _ in range(REPETITIONS)]
    ours, theirs = (min(times) for times in zip(*rounds))
    print(f"\nCompiling: {ours:.2f} s, {ours / theirs:.2f} times nvtx3.hpp's {theirs:.2f} s.")
    return float(ours / theirs)


def main(program: str, shared: str, compiler: str, include_dir: str, nvtx_dir: str) -> int:
    no_tool, idle_tool = instructions([program], "1"), instructions([program, "--tool"], "1")
    times = nanoseconds([program, "--tool"], "1")
    columns = {
        "no tool": no_tool,
        "switched off": instructions([program, "--tool"], "0"),
        "idle tool": idle_tool,
        "idle tool, shared library": instructions([shared, "--tool"], "1"),
        "no tool: ns": nanoseconds([program], "1")[1],
        "idle tool: ns": times[1],
        "idle tool, 2 threads: ns": times[2],
    }
    print("| | " + " | ".join(columns) + " |\n|---" + "|--:" * len(columns) + "|")
    for name in no_tool:
        cells = [
            f"{costs[name]:.{int(title.endswith(' ns'))}f}" for title, costs in columns.items()
        ]
        print(f"| {name} | " + " | ".join(cells) + " |")

    missed = [
        name
        for name, (alone, under_tool) in TARGETS.items()
        if name in no_tool and (round(no_tool[name]) > alone or round(idle_tool[name]) > under_tool)
    ]
    if PEER in no_tool:
        print(f"\nX3D2_NVTX_RANGE over {PEER}:")
        for title, costs in columns.items():
            ours, theirs = costs["X3D2_NVTX_RANGE"], costs[PEER]
            is_noise = min(ours, theirs) < 1
            print(f"  {title}:", "too short to time" if is_noise else f"{ours / theirs:.2f}")
        command = [compiler, "-DX3D2_NVTX", f"-I{include_dir}", f"-I{nvtx_dir}"]
        if compile_time_ratio(command) > MOST_COMPILE_TIME:
            missed.append("compile time")
    for name in missed:
        print(f"MISSED: {name}")
    return int(bool(missed))


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
