"""What is known of the GPU test programs, for their live profiles and their stored exports."""

import re

import pytest
from profiling import MS, rows

# A scene of cuda_limits.cu, or a loop of torch_loops.py or jax_loops.py.
SCENES = {
    "starved": ["GPU idle: in read"],
    "tiny": ["Launch-bound: in relax"],
    "pageable": ["Pageable copies: in send"],
    "allocates": ["Allocations: in workspace"],
    "healthy": [],
}
LOOPS = {
    "torch_starved": ["GPU idle: in load"],
    "torch_fed": [],
    "torch_decode": ["Launch-bound: in token"],
    "jax_starved": ["GPU idle: in load"],
    "jax_fed": [],
}


def diagnosis(summary):
    """Each finding, up to its first comma."""
    firsts = "GPU idle|Launch-bound|Pageable copies|Allocations|Slow[a-z ]+|Missing pop"
    return re.findall(rf"^((?:{firsts}): [^,\n]*)", summary, re.M)


def assert_truths(profile, printed):
    """Memory is exact. A wait is right to within 10 % or 2 ms."""
    found = {path.split(" > ")[-1]: row.get("gpu", {}) for path, row in rows(profile).items()}
    truths = re.findall(r"^truth (\w+) (\w+) (\d+)$", printed, re.M)
    assert len(truths) >= 6
    for name, figure, number in truths:
        truth = int(number)
        expected = pytest.approx(truth, rel=0.1, abs=2 * MS) if figure == "wait_ns" else truth
        assert found[name].get(figure, 0) == expected, name
