"""Sets the costliest call paths of --sample beside those of perf, which watches the same run.

    stacks_benchmark.py build/default/bin lmp -- mpirun -n 2 lmp -in in.lj

It exits with 1 if one of either tool's five costliest paths differs by more than 3 points.
"""

import argparse
import itertools
import json
import re
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

CallPath = tuple[str, ...]
MOST_POINTS = 3


def call_path(frames: Iterable[tuple[str, str]]) -> CallPath:
    """From pairs of a function and its module, in words that both tools agree on."""

    def name_of(function: str, module: str) -> str:
        file = Path(module).name
        # The C library has many names for one function, and the tools choose differently.
        if function in ("", "[unknown]") or function.endswith("@plt") or file.startswith("libc.so"):
            return f"[{file}]"
        while (bare := re.sub(r"<[^<>]*>|\([^()]*\)", "", function)) != function:
            function = bare
        return re.sub(r"^PMPI_", "MPI_", function.split("@")[0].split()[-1].split("::")[-1])

    names = (name_of(*frame) for frame in frames if "libx3d2-prof" not in frame[1])
    path = tuple(name for name, _ in itertools.groupby(names))
    # perf sometimes lacks the program's entry point, which calls the C library.
    return path[1:] if path[1:2] == ("[libc.so.6]",) and len(path) > 2 else path


def paths_of_profile(path: Path) -> Counter[CallPath]:
    profile = json.loads(path.read_text())
    functions = [(row.get("function", ""), row["module"]) for row in profile["stack_functions"]]
    paths: Counter[CallPath] = Counter()
    for row in profile["stacks"]:
        paths[call_path(functions[place] for place in row["functions"])] += row["count"]
    return paths


def paths_of_perf(path: Path, program: str) -> Counter[CallPath]:
    command = ["perf", "script", "-i", str(path), "--no-inline", "-F", "comm,ip,sym,dso"]
    text = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    paths: Counter[CallPath] = Counter()
    samples = text.split("\n\n")
    in_handler = sum("take_sample" in sample for sample in samples)
    in_command = sum(sample.split()[:1] == ["x3d2-prof"] for sample in samples)
    print(f"The handler has {in_handler / len(samples):.1%} of perf's samples, and the command,")
    print(f"with its unwinding and its report, {in_command / len(samples):.1%}.")
    for sample in samples:
        if sample.split()[:1] == [program]:
            frames = re.findall(r"^\s+(?!ffff)[0-9a-f]+ (.*) \((.*)\)$", sample, re.M)
            paths[call_path(reversed(frames))] += 1
    return paths


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("programs", type=Path, help="the bin folder of a build")
    parser.add_argument("program", help="the name that the sampled threads have")
    parser.add_argument("command", nargs="+")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        record, profile = Path(folder, "perf.data"), Path(folder, "p.json")
        perf = ["perf", "record", "-q", "-N", "-m", "16M", "-e", "cpu-clock", "-F", "313"]
        ours = [arguments.programs / "x3d2-prof", "run", "--sample", "-o", profile, "--"]
        watched = [*perf, "--call-graph", "dwarf,65528", "-o", record, *ours, *arguments.command]
        subprocess.run([str(word) for word in watched], check=True)
        both = paths_of_profile(profile), paths_of_perf(record, arguments.program)
    print(f"--sample    perf   ({both[0].total()} and {both[1].total()} samples)")
    worst = 0.0
    for path in dict.fromkeys(path for paths in both for path, _ in paths.most_common(5)):
        shares = [100 * paths[path] / paths.total() for paths in both]
        worst = max(worst, abs(shares[0] - shares[1]))
        print(f"{shares[0]:7.1f}% {shares[1]:6.1f}%  {' > '.join(path)}")
    print(f"The largest difference is {worst:.1f} points.")
    return int(worst > MOST_POINTS)


if __name__ == "__main__":
    sys.exit(main())
