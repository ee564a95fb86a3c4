import os
import re

import pytest
from examples.jacobi_checks import PRINTED_RESIDUALS, RESIDUAL_AFTER_1000, RUNS_TO_TOLERANCE
from harness import SOURCE_DIR, program, run

TWO_THREADS = {"OMP_NUM_THREADS": 2, "OMP_WAIT_POLICY": "passive"}


def progress_and_end(*command):
    output = run(*command, env=TWO_THREADS).stdout
    progress = re.findall(r"iteration (\d+): residual (\S+)", output)
    done, residual = re.search(r"after (\d+) iterations: residual (\S+)", output).groups()
    return {int(at): float(value) for at, value in progress}, int(done), float(residual)


def test_the_residuals_are_exact():
    expected = (PRINTED_RESIDUALS, 1000, RESIDUAL_AFTER_1000)
    assert progress_and_end(program("jacobi_fortran")) == expected


@pytest.mark.parametrize(("size", "done", "residual"), RUNS_TO_TOLERANCE)
def test_it_stops_at_the_tolerance(size, done, residual):
    assert progress_and_end(program("jacobi_fortran"), size, 99999)[1:] == (done, residual)


def test_the_openacc_directives_compile_and_agree(tmp_path):
    sources = [SOURCE_DIR / "bindings/m_nvtx.F90", SOURCE_DIR / "examples/fortran/jacobi.f90"]
    run(
        os.environ["FC"],
        "-O2",
        "-fopenacc",
        "-foffload=disable",
        *sources,
        "-o",
        "jacobi",
        cwd=tmp_path,
    )
    size, done, residual = RUNS_TO_TOLERANCE[0]
    assert progress_and_end(tmp_path / "jacobi", size, 99999)[1:] == (done, residual)


@pytest.mark.parametrize("arguments", [["2"], ["big"], ["64", "0"], ["2000000000"], [3, 1, 1]])
def test_bad_arguments_are_refused(arguments):
    result = run(program("jacobi_fortran"), *arguments, status=1)
    assert result.stderr.startswith("jacobi_fortran: ") and result.stdout == ""
