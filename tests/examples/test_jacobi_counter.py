import re

import pytest
from examples.jacobi_checks import PRINTED_RESIDUALS
from harness import program, run


@pytest.mark.parametrize(("kernel", "samples"), [("reference", 101), ("blocked", 5)])
def test_the_residual_is_a_counter(kernel, samples):
    options = f"--backend cpu --size 512 --iterations 101 --kernel {kernel}".split()
    summary = run(program("x3d2-prof"), "run", "--", program("jacobi"), *options).stderr
    count, last = re.search(r"^residual +(\S+) +(\S+)", summary, re.M).groups()
    assert int(count) == samples
    assert float(last) == pytest.approx(PRINTED_RESIDUALS[100], rel=1e-3)
