"""Measures x3d2-prof beside its yardsticks, and exits with 1 if a target is missed.

X3D2_NVTX_BUILD_DIR=build/default python3 tests/prof/benchmark.py [range memory merge gpu]
"""

import argparse
import collections
import json
import math
import os
import random
import shlex
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from harness import nsys_profile, program, run  # noqa: E402
from profiling import actor, load, prof, record  # noqa: E402

missed = []


def show(title, value, most=None, unit=""):
    verdict = "" if most is None else f"  (at most {most}{', MISSED' * (value > most)})"
    print(f"{title:<64}{value:8.3f} {unit}{verdict}", flush=True)
    if most is not None and value > most:
        missed.append(title)


def range_costs(under, repetitions):
    """The median nanoseconds for each case and thread count, in the time of one thread."""
    flags = [f"--benchmark_repetitions={repetitions}", "--benchmark_enable_random_interleaving"]
    under(program("prof_range_cost"), *flags, "--benchmark_out=cost.json")
    samples = collections.defaultdict(list)
    for case in load("cost.json")["benchmarks"]:
        if case["run_type"] == "iteration":
            samples[case["name"].split("/")[0], case["threads"]].append(case["cpu_time"])
    return {key: statistics.median(times) for key, times in samples.items()}


def measure_range():
    ours = range_costs(lambda *command: prof("run", "--", *command), 31)
    show("two clock_gettime calls", ours["two_clock_reads", 1], unit="ns")
    for case in ("registered", "plain_text", "scoped_range", "async_range"):
        for threads in (1, 2):
            cost, floor = ours[case, threads], ours["two_clock_reads", threads]
            title = f"{case}, {threads} thread(s): {cost:.1f} ns; over the clock's"
            show(title, cost / floor, None if case == "async_range" else 1.25)
    traced = range_costs(lambda *command: prof("run", "--trace", os.devnull, "--", *command), 3)
    show("scoped_range with --trace", traced["scoped_range", 1], unit="ns")
    if shutil.which("nsys"):
        theirs = range_costs(lambda *command: nsys_profile("nsys", *command), 1)
        show("scoped_range under nsys", theirs["scoped_range", 1], unit="ns")


def peak_memory(script, *flags):
    """The megabytes of the program and of the command together."""
    line = shlex.join(map(str, actor(script + " peak_memory")))
    output = prof("run", *flags, "--", "sh", "-c", line + "; grep VmHWM /proc/$PPID/status").stdout
    return sum(int(line.split()[1]) for line in output.splitlines()) / 1024


def measure_memory():
    for title, step, few, many, flags in (
        ("ranges", "push r pop", 100_000, 30_000_000, []),
        ("traced ranges", "push r pop", 100_000, 10_000_000, ["--trace", os.devnull]),
        ("ended threads", "thread { push r pop }", 100, 100_000, []),
    ):
        small, large = (peak_memory(f"repeat {n} {{ {step} }}", *flags) for n in (few, many))
        show(f"{many:,} {title}: {large:.1f} MB; over {few:,}'s", large / small, 1.1)


def write_ranks(ranks):
    """Copies of a real profile of 200 ranges, each called 1,000 times, with varied totals."""
    inner = "repeat 19 { push solver_kernel_# spin pop }"
    script = f"repeat 1000 {{ repeat 10 {{ push stage_# {inner} pop }} }}"
    profile, _ = record(actor(script))
    chance = random.Random(1)
    for rank in range(ranks):
        ranges = [
            row | {"total_ns": math.ceil(row["total_ns"] * chance.uniform(1, 1.2))}
            for row in profile["ranges"]
        ]
        whole = profile | {"rank": rank, "world_size": ranks, "ranges": ranges}
        Path(f"p.{rank}.json").write_text(json.dumps(whole, separators=(",", ":")))
    return [f"p.{rank}.json" for rank in range(ranks)]


def measure_merge():
    files = write_ranks(4096)
    show("4,096 profiles of 200 ranges", sum(map(os.path.getsize, files)) / 1e6, unit="MB")
    begin = time.perf_counter()
    command = [program("x3d2-prof"), "report", *files]
    _, status, usage = os.wait4(subprocess.Popen(command, stdout=subprocess.DEVNULL).pid, 0)
    assert status == 0
    show("merging them", time.perf_counter() - begin, 10, "s")
    show("peak memory", usage.ru_maxrss / 1024, 500, "MB")


def measure_gpu():
    for kernel in ("reference", "blocked"):
        solve = [program("jacobi"), "--backend", "cuda", "--kernel", kernel, "--json"]
        ratios = []
        for _ in range(3):
            alone, under = (
                json.loads(result.stdout)["seconds"]
                for result in (run(*solve), prof("run", "--", *solve))
            )
            ratios.append(under / alone)
        show(
            f"jacobi {kernel}: {under:.4f} s; over its time alone", statistics.median(ratios), 1.02
        )


if __name__ == "__main__":
    parts = {
        "range": measure_range,
        "memory": measure_memory,
        "merge": measure_merge,
        "gpu": measure_gpu,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help="all but gpu by default")
    chosen = parser.parse_args().parts or ["range", "memory", "merge"]
    if unknown := set(chosen) - set(parts):
        parser.error(f"unknown part: {', '.join(unknown)}")
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for part in chosen:
            parts[part]()
    sys.exit(bool(missed))
