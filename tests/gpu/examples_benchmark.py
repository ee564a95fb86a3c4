"""Measures the examples by size on one GPU, and sets each ratio beside its target.

It exits with 1 if a target is missed.
"""

import argparse
import json
import statistics
import subprocess
import sys
from pathlib import Path

# The least speed over that of the jacobi of commit 3657579, or None where there is no target.
JACOBI_TARGETS = {512: None, 1024: 2.0, 2048: 1.6, 4096: 1.3, 8192: None, 16384: 1.15}
# The least speed over that of cuBLAS.
MATMUL_TARGETS: dict[int, dict[str, float]] = {
    512: {"tuned": 0.9},
    1024: {"tuned": 0.9},
    2048: {},
    4095: {},
    4096: {"tensor": 2.0},
    8192: {"tensor": 2.0},
}


def results_of(program: Path, *options: object) -> dict[str, dict[str, float]]:
    output = subprocess.check_output([program.resolve(), "--json", *map(str, options)], text=True)
    return {result["kernel"]: result for result in map(json.loads, output.splitlines())}


def meets(what: str, ratio: float, target: float | None) -> bool:
    met = target is None or ratio >= target
    verdict = "" if target is None else f" (target {target}{'' if met else ', MISSED'})"
    print(f"  {what}: {ratio:.2f}{verdict}", flush=True)
    return met


def measure_jacobi(program: Path, earlier: Path | None, repeats: int) -> bool:
    met = True
    for size, target in JACOBI_TARGETS.items():
        problem = ["--backend", "cuda", "--init", "random", "--size", size]
        speeds: dict[str, list[float]] = {}
        for _ in range(repeats):
            results = results_of(program, *problem)
            if earlier:
                results["earlier"] = results_of(earlier, *problem)["blocked"]
            if len({result["residual"] for result in results.values()}) != 1:
                sys.exit(f"the residuals differ: {results}")
            for name, result in results.items():
                speeds.setdefault(name, []).append(result["gcells_per_second"])
        medians = {name: statistics.median(each) for name, each in speeds.items()}
        print(f"jacobi {size}, Gcell/s")
        for name, each in speeds.items():
            print(f"  {name} {medians[name]:.1f} ({min(each):.1f} to {max(each):.1f})")
        if earlier:
            met &= meets("blocked over earlier", medians["blocked"] / medians["earlier"], target)
    return met


def measure_matmul(program: Path) -> bool:
    met = True
    for size, targets in MATMUL_TARGETS.items():
        results = results_of(program, "--size", size)
        print(f"matmul {size}, TFLOP/s")
        for name, result in results.items():
            print(f"  {name} {result['tflops']:.1f}, error {result['relative_error']:.1e}")
        cublas = results["cublas"]
        for name in ("tuned", "tensor"):
            ratio = results[name]["tflops"] / cublas["tflops"]
            met &= meets(f"{name} over cublas", ratio, targets.get(name))
        accuracy = cublas["relative_error"] / results["tensor"]["relative_error"]
        met &= meets("error of cublas over tensor", accuracy, 1 if "tensor" in targets else None)
    return met


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bin", type=Path, default=Path("build/default/bin"))
    parser.add_argument("--earlier", type=Path, help="a jacobi built from commit 3657579")
    parser.add_argument("--repeats", type=int, default=3, help="runs of jacobi at each size")
    arguments = parser.parse_args()
    jacobi = measure_jacobi(arguments.bin / "jacobi", arguments.earlier, arguments.repeats)
    return 0 if measure_matmul(arguments.bin / "matmul") and jacobi else 1


if __name__ == "__main__":
    sys.exit(main())
