"""Finds the built programs and the outside tools, and runs them. A missing one skips the test."""

import csv
import io
import os
import resource
import shutil
import subprocess
from pathlib import Path

import pytest

SOURCE_DIR = Path(__file__).resolve().parent.parent
BUILD_DIR = Path(os.environ.get("X3D2_NVTX_BUILD_DIR", SOURCE_DIR / "build/default")).resolve()

# Containers run as root on few cores. The rest keeps Open MPI off the network.
MPI_SETTINGS = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "PRTE_MCA_rmaps_default_mapping_policy": ":oversubscribe",
    "OMPI_MCA_mpi_yield_when_idle": "1",
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl": "self,vader",
    "OMPI_MCA_btl_vader_single_copy_mechanism": "none",
    "OMPI_MCA_oob_tcp_if_include": "lo",
    "OMP_NUM_THREADS": "1",
}


def run(*command, env=None, status=0, timeout=600, **options):
    """Runs a command with `env` added, and checks its exit status unless `status` is None."""
    result = subprocess.run(
        [str(word) for word in command],
        env={**os.environ, **{name: str(value) for name, value in (env or {}).items()}},
        capture_output=True,
        errors="backslashreplace",
        timeout=timeout,
        **options,
    )
    if status is not None:
        assert result.returncode == status, f"{result.args}\n{result.stdout}\n{result.stderr}"
    return result


def limit(kind, most):
    """A `preexec_fn` that sets one resource limit."""
    return lambda: resource.setrlimit(kind, (most, most))


def program(name):
    path = BUILD_DIR / "bin" / name
    if not path.exists():
        pytest.skip(f"{name} was not built")
    return path


def tool(name):
    return shutil.which(name) or pytest.skip(f"{name} is not on PATH")


def require_gpu():
    if "GPU" not in run(tool("nvidia-smi"), "-L", status=None).stdout:
        pytest.skip("no GPU")


def nsys_command(report, trace="nvtx", options=()):
    quiet = ["-s", "none", "--cpuctxsw=none"]
    return [tool("nsys"), "profile", "-t", trace, *quiet, *options, "-o", report]


def nsys_profile(report, *command, trace="nvtx", options=(), env=None, status=0):
    """Profiles `command` into `report`, a path without its extension."""
    return run(*nsys_command(report, trace, options), *command, env=env, status=status)


def nsys_stats(report, table="nvtx_sum"):
    """The rows of one table of a report, as dictionaries."""
    stats = [tool("nsys"), "stats", "-q", "--force-export=true", "-r", table, "-f", "csv"]
    return list(csv.DictReader(io.StringIO(run(*stats, f"{report}.nsys-rep").stdout.strip())))


def nsys_counts(report):
    """Maps `domain:name` to its number of instances."""
    return {row["Range"]: int(row["Instances"]) for row in nsys_stats(report)}
