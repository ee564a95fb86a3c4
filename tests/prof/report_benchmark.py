"""Reads an export of a million events, beside `nsys stats`. Exits with 1 on a missed target."""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmark import missed, show
from exports import execute, unpacked

TABLES = ("NVTX_EVENTS", "CUPTI_ACTIVITY_KIND_RUNTIME", "CUPTI_ACTIVITY_KIND_KERNEL")


def long_export() -> Path:
    """A stored loop of launches, each step with its ranges, repeated to 1.5 million events."""
    export = unpacked("starved")
    for doubling in range(12):
        for table in TABLES:
            shift = f"({10**10 << doubling})"
            changes = f"start = start + {shift}, end = end + {shift}"
            if table != "NVTX_EVENTS":
                changes += f", correlationId = correlationId + {1000 << doubling}"
            execute(
                export,
                f"CREATE TEMP TABLE later AS SELECT * FROM {table}; UPDATE later SET {changes};"
                f"INSERT INTO {table} SELECT * FROM later",
            )
    return export


def cost(*command: str) -> tuple[float, float]:
    """The least seconds of three runs, and the most megabytes."""
    seconds, megabytes = [], []
    for _ in range(3):
        begin = time.perf_counter()
        with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
            _, status, used = os.wait4(process.pid, 0)
        if status != 0:
            sys.exit(f"{command[0]} failed")
        seconds.append(time.perf_counter() - begin)
        megabytes.append(used.ru_maxrss * 1024 / 1e6)
    return min(seconds), max(megabytes)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("programs", type=Path, help="the bin folder of a build")
    parser.add_argument("--export", type=Path, help="an export to read instead")
    arguments = parser.parse_args()
    command = str(arguments.programs.resolve() / "x3d2-prof")
    given = arguments.export and arguments.export.resolve()
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        export = str(given or long_export())
        ours, megabytes = cost(command, "report", export, "--csv", "p.csv")
        theirs, _ = cost("nsys", "stats", "-q", "-r", "nvtx_sum,nvtx_kern_sum", "-f", "csv", export)
    show("nsys stats, nvtx_sum and nvtx_kern_sum", theirs, unit="s")
    show("x3d2-prof report", ours, unit="s")
    show("  over nsys stats", ours / theirs, 0.333)
    show("  its peak memory", megabytes, 500, "MB")
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
