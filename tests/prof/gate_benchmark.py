"""Counts how often `diff --fail-above 10` errs.

Exits with 1 past 1 false alarm in 50 or, with no competitors, below 45 slowdowns caught in 50.
"""

import argparse
import math
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from multiprocessing import Process
from pathlib import Path

REPEATS = 5
SLOWDOWN = 1.25

Workload = Callable[[float], list[str]]


def arithmetic(scale: float) -> list[str]:
    return ["prof_fixed_work", str(round(600 * scale))]


def jacobi(scale: float) -> list[str]:
    size = str(round(2 + 254 * math.sqrt(scale)))
    return ["jacobi", "--backend=cpu", "--kernel=reference", "--iterations=1000", "--size", size]


def compete(seed: int) -> None:
    """Takes a core in bursts, as other people's jobs do."""
    chance = random.Random(seed)
    while True:
        end = time.monotonic() + chance.expovariate(2)
        while time.monotonic() < end:
            pass
        time.sleep(chance.expovariate(4))


def record(commands: list[list[str]], seconds: list[float]) -> list[list[str]]:
    """The sides take turns. Returns each one's files, and adds the first one's times."""
    sides = [[f"{side}.{turn}.json" for turn in range(REPEATS)] for side in range(len(commands))]
    for turn in range(REPEATS):
        for command, files in zip(commands, sides, strict=True):
            begin = time.perf_counter()
            profiler = ["x3d2-prof", "run", "-o", files[turn]]
            subprocess.run(profiler + command, capture_output=True, check=True)
            if files is sides[0]:
                seconds.append(time.perf_counter() - begin)
    return sides


def trips(old: list[str], new: list[str]) -> bool:
    command = ["x3d2-prof", "diff", "--old", *old, "--new", *new, "--fail-above", "10"]
    result = subprocess.run(command, capture_output=True, text=True)
    if result.returncode > 1:
        raise RuntimeError(result.stderr)
    return result.returncode == 1


def measure(workload: Workload, scale: float, trials: int, is_quiet: bool) -> bool:
    commands = [workload(scale), workload(scale), workload(scale * SLOWDOWN)]
    seconds: list[float] = []
    false_alarms = caught = lone_false_alarms = 0
    for _ in range(trials):
        old, same, slower = record(commands, seconds)
        false_alarms += trips(old, same)
        lone_false_alarms += trips(old[-1:], same[:1])
        caught += trips(old, slower)
    low, *_, high = statistics.quantiles(seconds, n=20)
    print(f"nine in ten unchanged runs took {low:.2f} to {high:.2f} s")
    print(f"false alarms, one run a side: {lone_false_alarms} of {trials}")
    print(f"false alarms, {REPEATS} a side: {false_alarms} of {trials} (at most 1 in 50)")
    print(f"slowdowns caught, {REPEATS} a side: {caught} of {trials} (at least 45 in 50 if quiet)")
    return 50 * false_alarms <= trials and (50 * caught >= 45 * trials or not is_quiet)


def main() -> int:
    workloads: dict[str, Workload] = {"arithmetic": arithmetic, "jacobi": jacobi}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("programs", type=Path, help="the bin folder of a build")
    parser.add_argument("--work", choices=workloads, default="arithmetic")
    parser.add_argument("--scale", type=float, default=1, help="how much work a run has")
    parser.add_argument("--trials", type=int, default=50)
    parser.add_argument("--competitors", type=int, default=0, help="busy processes to run beside")
    arguments = parser.parse_args()
    os.environ["PATH"] = f"{arguments.programs.resolve()}:{os.environ['PATH']}"
    os.environ["OMP_NUM_THREADS"] = "1"
    for seed in range(arguments.competitors):
        Process(target=compete, args=[seed], daemon=True).start()
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        is_quiet = arguments.competitors == 0
        work = workloads[arguments.work]
        return 0 if measure(work, arguments.scale, arguments.trials, is_quiet) else 1


if __name__ == "__main__":
    sys.exit(main())
