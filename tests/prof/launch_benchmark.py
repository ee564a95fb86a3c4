"""What x3d2-prof costs programs that are bound by launches. Exits with 1 on a missed target."""

import argparse
import os
import re
import shutil
import statistics
import sys
import tempfile
from pathlib import Path

from benchmark import NSYS, PROFILE, missed, run, show


def seconds(command: list[str]) -> float:
    return float(re.findall(r"^seconds (\S+)$", run(*command), re.MULTILINE)[0])


def compare(
    title: str, command: list[str], tools: dict[str, list[str]], rounds: int
) -> dict[str, float]:
    """Runs the tools in turn, and returns the median seconds under each."""
    times: dict[str, list[float]] = {name: [] for name in tools}
    for each_round in range(rounds):
        for name, tool in tools.items():
            if name != "nsys" or each_round == rounds - 1:  # It is slow to write its report.
                times[name].append(seconds([*tool, *command]))
                print(f"    {name}: {times[name][-1]:.3f} s", flush=True)
    medians = {name: statistics.median(each) for name, each in times.items()}
    show(f"{title} alone", medians["alone"], unit="s")
    for name in list(tools)[1:]:
        spread = f"{min(times[name]):.3f} to {max(times[name]):.3f} s in {len(times[name])} runs"
        show(f"  under {name} ({spread}), times that", medians[name] / medians["alone"])
    return medians


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("programs", type=Path, help="the bin folder of a build")
    parser.add_argument("--rounds", type=int, default=7, help="of the tiny launches")
    parser.add_argument("--pytorch", type=int, default=0, metavar="ROUNDS")
    arguments = parser.parse_args()
    programs = arguments.programs.resolve()
    os.environ["PATH"] = f"{programs}:{os.environ['PATH']}"
    floor = next(programs.parent.glob("lib*/libprof_cupti_floor.so"))
    tools = {
        "alone": [],
        "CUPTI": ["env", f"CUDA_INJECTION64_PATH={floor}"],
        "x3d2-prof": [*PROFILE, "--"],
    }
    if shutil.which("nsys"):
        tools["nsys"] = [*NSYS, "-t", "cuda,nvtx"]
    training = [
        sys.executable,
        str(Path(__file__).resolve().parent / "programs/training.py"),
        "100",
    ]
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        if arguments.rounds:
            tiny = ["prof_cuda_scenes", "tiny"]
            medians = compare("200,000 tiny launches", tiny, tools, arguments.rounds)
            show(
                "  x3d2-prof over CUPTI's kernel records alone",
                medians["x3d2-prof"] / medians["CUPTI"],
                1.12,
            )
        if arguments.pytorch:
            del tools["CUPTI"]
            compare("100 training steps", training, tools, arguments.pytorch)
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
