"""x3d2-prof finds what holds up jacobi's simpler loop, and finds nothing in its best one."""

import re

import pytest
from examples.jacobi_model import flags
from harness import program
from prof.profiling import prof


def findings(**options):
    problem = flags(backend="cuda", init="random", iterations=10_000, **options)
    summary = prof("run", "--", program("jacobi"), *problem).stderr
    assert "The GPU was busy" in summary
    before_the_tables = summary.split("\nRange ")[0]
    return re.findall(r"^(?!x3d2-prof)([A-Z][\w -]+: .*)", before_the_tables, re.M)


def test_one_small_sweep_at_a_time_is_launch_bound():
    [found] = findings(size=512, kernel="fused")
    assert found.startswith("Launch-bound: in sweep")


@pytest.mark.parametrize("size", [2048, 4096])
def test_blocked_has_no_finding(size):
    assert findings(size=size) == []
