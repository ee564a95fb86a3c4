"""Prints the library's table of docs/overhead.md, and exits with 1 if a target is missed.

overhead_report.py FOLDER_OF_THE_PROGRAMS
"""

import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

TIMINGS = 31

# For each column of instructions: the program's suffix, its options and the run-time switch.
COUNTED = {
    "No tool": ("", [], "1"),
    "Off": ("", [], "0"),
    "Off, idle tool": ("", ["--tool"], "0"),
    "Idle tool": ("", ["--tool"], "1"),
    "Idle tool, in a shared library": ("_shared", ["--tool"], "1"),
}

# The most instructions that g++ may take, in either form of the library.
MACRO = {"No tool": 3, "Off": 3, "Idle tool": 105, "Idle tool, in a shared library": 140}
TARGETS = {
    "X3D2_NVTX_RANGE": MACRO,
    "X3D2_NVTX_FUNC_RANGE_IN": MACRO,
    "X3D2_NVTX_QUALIFIED_FUNC_RANGE": MACRO,
    "scoped_range": {"No tool": 3, "Idle tool": 150},
    "push and pop": {"Off": 30},
    "C: x3d2_nvtx_push and x3d2_nvtx_pop": {"No tool": 8, "Off": 30},
    "Fortran: nvtx_push and nvtx_pop": {"No tool": 21, "Off": 50},
    "Fortran: nvtxStartRange and nvtxEndRange": {"Off": 50},
    "Fortran: nvtx_range": {"Off": 80},
}
MOST_TIME_RECORDED = 1.10  # a macro under x3d2-prof, in times NVTX3_FUNC_RANGE_IN


def run(command: list[str], switch: str) -> str:
    env = {name: value for name, value in os.environ.items() if "NVTX" not in name}
    env["X3D2_NVTX"] = switch
    return subprocess.run(command, env=env, text=True, capture_output=True, check=True).stdout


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
    for row in json.JSONDecoder().raw_decode(run([*program, *options], switch))[0]["benchmarks"]:
        if row["run_type"] == "iteration":
            name, least = row["name"].partition("/")[0], costs[row["threads"]]
            least[name] = min(row["cpu_time"], least.get(name, row["cpu_time"]))
    return {threads: net_of_loop(least) for threads, least in costs.items()}


def counts_of(program: str) -> dict[str, dict[str, float]]:
    """By column and then by row."""
    return {
        title: instructions([program + suffix, *options], switch)
        for title, (suffix, options, switch) in COUNTED.items()
    }


def missed_targets(columns: dict[str, dict[str, float]]) -> list[str]:
    return [
        f"{name}, {title}: {columns[title][name]:.0f} (at most {most})"
        for name, limits in TARGETS.items()
        for title, most in limits.items()
        if round(columns[title].get(name, 0)) > most
    ]


def main(folder: str) -> int:
    missed = []
    for form, name in (("Header-only", "overhead"), ("Compiled", "overhead_compiled")):
        program = f"{folder}/{name}"
        columns = counts_of(program)
        missed += [f"{form}: {line}" for line in missed_targets(columns)]
        times = nanoseconds([program, "--tool"], "1")
        columns["No tool, in ns"] = nanoseconds([program], "1")[1]
        columns |= {"Idle tool, in ns": times[1], "On 2 threads, in ns": times[2]}
        if os.path.exists(profiler := f"{folder}/x3d2-prof"):
            columns["x3d2-prof, in ns"] = recorded = nanoseconds(
                [profiler, "run", "--", program], "1"
            )[1]
            ratio = recorded["X3D2_NVTX_FUNC_RANGE_IN"] / recorded.get("NVTX3_FUNC_RANGE_IN", 1e9)
            if ratio > MOST_TIME_RECORDED:
                missed.append(f"{form}: {ratio:.2f} times NVTX3_FUNC_RANGE_IN under x3d2-prof")
        print(f"\n| {form} | " + " | ".join(columns) + " |\n|---" + "|--:" * len(columns) + "|")
        for row in columns["No tool"]:
            cells = [f"{of[row]:,.{int(title.endswith(' ns'))}f}" for title, of in columns.items()]
            print(f"| {row} | " + " | ".join(cells) + " |")
    for line in missed:
        print(f"MISSED: {line}")
    return int(bool(missed))


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
