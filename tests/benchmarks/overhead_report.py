"""Prints the tables of docs/overhead.md.

overhead_report.py OVERHEAD_PROGRAM COMPILER INCLUDE_DIR NVTX_INCLUDE_DIR
"""

import json
import os
import re
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

MODES = {"no tool": ([], "1"), "switched off": (["--tool"], "0"), "idle tool": (["--tool"], "1")}
REPETITIONS = 7
TIMINGS = 50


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


def main(program: str, compiler: str, include_dir: str, nvtx_dir: str) -> None:
    columns = {}
    for mode, (options, switch) in MODES.items():
        columns[f"{mode}: instructions"] = instructions([program, *options], switch)
        times = nanoseconds([program, *options], switch)
        columns[f"{mode}: ns"] = times[1]
    columns[f"{mode}, 2 threads: ns"] = times[2]

    print("| | " + " | ".join(columns) + " |\n|---" + "|--:" * len(columns) + "|")
    for name in columns["no tool: instructions"]:
        cells = [
            f"{costs[name]:.{int(title.endswith(' ns'))}f}" for title, costs in columns.items()
        ]
        print(f"| {name} | " + " | ".join(cells) + " |")

    if Path(nvtx_dir, "nvtx3/nvtx3.hpp").exists():
        command = [compiler, "-DX3D2_NVTX", f"-I{include_dir}", f"-I{nvtx_dir}"]
        peers = [
            ("x3d2/nvtx.hpp", "x3d2::nvtx::scoped_range"),
            ("nvtx3/nvtx3.hpp", "nvtx3::scoped_range"),
        ]
        rounds = [[compile_seconds(command, *peer) for peer in peers] for _ in range(REPETITIONS)]
        ours, theirs = (min(times) for times in zip(*rounds))
        print(f"\nCompiling: {ours:.2f} s, {ours / theirs:.2f} times nvtx3.hpp's {theirs:.2f} s.")


if __name__ == "__main__":
    main(*sys.argv[1:])
