import pytest
from harness import program, run, tool

SNAPSHOTS = "--snapshot-every 23 --snapshot-stride 3"
RUNS = [
    f"jacobi --backend cuda --kernel all --init random --iterations 46 {SNAPSHOTS} {size}"
    for size in ["--size 3", "--nx 545 --ny 131", "--nx 108 --ny 33", "--nx 600 --ny 1900"]
] + [
    f"matmul --repeat 1 {size}"
    for size in ["--m 1 --n 1 --k 1", "--m 131 --n 133 --k 37", "--m 129 --n 132 --k 44"]
]
CLEAN = {"memcheck": "ERROR SUMMARY: 0 errors", "racecheck": "(0 errors, 0 warnings)"}


@pytest.mark.parametrize("checker", CLEAN)
@pytest.mark.parametrize("command", RUNS)
def test_clean_at_awkward_sizes(tmp_path, checker, command):
    name, *options = command.split()
    sanitizer = [tool("compute-sanitizer"), "--tool", checker, "--error-exitcode", 9]
    if checker == "memcheck":  # so that a read past one array cannot land in the next
        sanitizer += ["--padding", 65536, "--leak-check", "full"]
    assert CLEAN[checker] in run(*sanitizer, program(name), *options, cwd=tmp_path).stdout
