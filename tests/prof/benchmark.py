"""Measures x3d2-prof beside its yardsticks, and exits with 1 if a target is missed."""

import argparse
import collections
import csv
import json
import math
import os
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

PROFILE = ["x3d2-prof", "run"]
TRACE = [*PROFILE, "--trace", os.devnull]
NSYS = ["nsys", "profile", "-s", "none", "--cpuctxsw=none", "-f", "true", "-o", "nsys"]

missed: list[str] = []


def run(*command: str) -> str:
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def show(title: str, value: float, most: float = math.inf, unit: str = "") -> None:
    verdict = f"  (at most {most}{', MISSED' * (value > most)})" if most < math.inf else ""
    print(f"{title:<64}{value:8.3f} {unit}{verdict}", flush=True)
    if value > most:
        missed.append(title)


def range_costs(
    tool: list[str], repetitions: int, program: str = "prof_range_cost"
) -> dict[tuple[str, int], float]:
    """The median nanoseconds for each case and thread count, in the time of one thread."""
    flags = [f"--benchmark_repetitions={repetitions}", "--benchmark_enable_random_interleaving"]
    run(*tool, "--", program, *flags, "--benchmark_out=cost.json")
    samples = collections.defaultdict(list)
    for case in json.loads(Path("cost.json").read_text())["benchmarks"]:
        if case["run_type"] == "iteration":
            samples[case["name"].split("/")[0], case["threads"]].append(case["cpu_time"])
    return {key: statistics.median(times) for key, times in samples.items()}


def measure_range() -> None:
    ours = range_costs(PROFILE, 31)
    show("two clock_gettime calls", ours["two_clock_reads", 1], unit="ns")
    for case in ("registered", "plain_text", "scoped_range", "async_range"):
        for threads in (1, 2):
            cost, floor = ours[case, threads], ours["two_clock_reads", threads]
            show(
                f"{case}, {threads} thread(s): {cost:.1f} ns; over the clock's", cost / floor, 1.25
            )
    for threads in (1, 2):
        ratio = ours["scoped_range", threads] / ours["registered", threads]
        show(f"scoped_range, {threads} thread(s), over plain registered NVTX", ratio, 1.3)
    show("scoped_range with --trace", range_costs(TRACE, 3)["scoped_range", 1], unit="ns")
    if shutil.which("nsys"):
        theirs = range_costs([*NSYS, "-t", "nvtx"], 1)
        show("scoped_range under nsys", theirs["scoped_range", 1], unit="ns")


def measure_mpi_call() -> None:
    costs = range_costs([*PROFILE, "--mpi"], 31, "prof_call_cost")
    for call in ("MPI_Test", "MPI_Allreduce", "MPI_Sendrecv"):
        wrapped, bare = costs[call, 1], costs[f"bare {call}", 1]
        show(f"{call} under --mpi: {wrapped:.1f} ns; more than without", wrapped - bare, 150, "ns")


def peak_memory(tool: list[str], script: str) -> float:
    """The megabytes of the program and of the command together."""
    line = f"prof_actor {script} peak_memory; grep VmHWM /proc/$PPID/status"
    return (
        sum(int(row.split()[1]) for row in run(*tool, "--", "sh", "-c", line).splitlines()) / 1024
    )


def measure_memory() -> None:
    for title, step, few, many, tool in (
        ("ranges", "push r pop", 100_000, 30_000_000, PROFILE),
        ("traced ranges", "push r pop", 100_000, 10_000_000, TRACE),
        ("ended threads", "thread { push r pop }", 100, 100_000, PROFILE),
    ):
        small, large = (peak_memory(tool, f"repeat {n} {{ {step} }}") for n in (few, many))
        show(f"{many:,} {title}: {large:.1f} MB; over {few:,}'s", large / small, 1.1)


def write_ranks(ranks: int) -> list[str]:
    """Copies of a real profile of 200 ranges, with varied totals.

    Each range has 1,000 calls whose times spread over a factor of 1,000, so its histogram is large.
    """
    inner = "repeat 19 { push solver_kernel_# spin pop }"
    script = f"repeat 1000 {{ repeat 10 {{ push stage_# {inner} pop }} }}"
    run(*PROFILE, "-o", "real.json", "--", "prof_actor", *script.split())
    profile = json.loads(Path("real.json").read_text())
    chance = random.Random(1)
    for rank in range(ranks):
        ranges = [
            row | {"total_ns": math.ceil(row["total_ns"] * chance.uniform(1, 1.2))}
            for row in profile["ranges"]
        ]
        whole = profile | {"rank": rank, "world_size": ranks, "ranges": ranges}
        Path(f"p.{rank}.json").write_text(json.dumps(whole, separators=(",", ":")))
    return [f"p.{rank}.json" for rank in range(ranks)]


def measure_merge() -> None:
    files = write_ranks(4096)
    show("4,096 profiles of 200 ranges", sum(map(os.path.getsize, files)) / 1e6, unit="MB")
    for title, arguments in (
        ("report of them", ["report", *files]),
        ("merge of them", ["merge", *files, "--output", "job.json"]),
        ("report of the merged job", ["report", "job.json"]),
    ):
        begin = time.perf_counter()
        command = subprocess.Popen(["x3d2-prof", *arguments], stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(command.pid, 0)
        assert status == 0
        show(title, time.perf_counter() - begin, 10, "s")
        show(f"{title}, CPU time", usage.ru_utime + usage.ru_stime, unit="s")
        show(f"{title}, peak memory", usage.ru_maxrss / 1024, 500, "MB")


def jacobi(kernel: str, backend: str) -> list[str]:
    return ["jacobi", "--backend", *backend.split(), "--kernel", kernel, "--json"]


def jacobi_seconds(tool: list[str], kernel: str, backend: str) -> tuple[float, float]:
    """Those of the main loop, and those around it."""
    begin = time.perf_counter()
    lines = run(*tool, *jacobi(kernel, backend)).splitlines()
    loop = json.loads(next(line for line in lines if line.startswith("{")))["seconds"]
    return loop, time.perf_counter() - begin - loop


def measure_slowdown(
    name: str, tool: list[str], kernel: str, rounds: int, most: float, backend: str = "cuda"
) -> None:
    pairs = [
        (jacobi_seconds([], kernel, backend), jacobi_seconds(tool, kernel, backend))
        for _ in range(rounds)
    ]
    slowdown = statistics.median(under[0] / alone[0] for alone, under in pairs)
    show(f"jacobi {kernel} under {name}: main loop over its time alone", slowdown, most)
    added = statistics.median(under[1] - alone[1] for alone, under in pairs)
    show("  added to start-up and exit", added, unit="s")


def measure_gpu() -> None:
    for kernel, rounds in (("reference", 5), ("blocked", 15)):
        measure_slowdown("x3d2-prof", [*PROFILE, "--csv", kernel, "--"], kernel, rounds, 1.02)

    if shutil.which("nsys"):
        for kernel in ("blocked", "reference"):
            measure_slowdown("nsys", [*NSYS, "-t", "cuda,nvtx"], kernel, 3, math.inf)
        table = run("nsys", "stats", "-q", "-r", "nvtx_kern_sum", "-f", "csv", "nsys.nsys-rep")
        theirs: collections.Counter[str] = collections.Counter()
        for row in csv.DictReader(table.strip().splitlines()):
            theirs[row["NVTX Range"]] += int(row["Total Time (ns)"])
        for row in csv.DictReader(Path("reference").read_text().splitlines()):
            if ours := int(row["GPU Kernel Time (ns)"]):
                gap = abs(ours / theirs[row["Range"]] - 1)
                show(f"kernel time of {row['Range']} off nsys's by", 100 * gap, 2, "%")


def measure_sampling() -> None:
    for threads in (1, 2):
        os.environ["OMP_NUM_THREADS"] = str(threads)
        # The shorter loop shows the fixed costs.
        for iterations in (3000, 15000):
            name = f"--sample, {threads} thread(s), {iterations} iterations"
            backend = f"cpu --size 512 --iterations {iterations}"
            measure_slowdown(name, [*PROFILE, "--sample", "--"], "fused", 31, 1.05, backend)
    del os.environ["OMP_NUM_THREADS"]


def main() -> int:
    parts = {
        "range": measure_range,
        "mpi": measure_mpi_call,
        "memory": measure_memory,
        "merge": measure_merge,
        "sampling": measure_sampling,
        "gpu": measure_gpu,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("programs", type=Path, help="the bin folder of a build")
    parser.add_argument("--only", choices=parts, action="append", help="default: all but gpu")
    arguments = parser.parse_args()
    os.environ["PATH"] = f"{arguments.programs.resolve()}:{os.environ['PATH']}"
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        with_mpi = ["mpi"] if shutil.which("prof_call_cost") else []
        with_jacobi = ["sampling"] if shutil.which("jacobi") else []
        for part in arguments.only or ["range", *with_mpi, "memory", "merge", *with_jacobi]:
            parts[part]()
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
