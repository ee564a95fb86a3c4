"""Sets the environment of the tests, apart from the caller's, and lets CTest see a skip."""

import os
import shutil
from pathlib import Path

import pytest

pytest.register_assert_rewrite("harness")

CTEST_SKIP_CODE = 77

for variable in ("X3D2_NVTX", "X3D2_NVTX_FILTER", "X3D2_NVTX_CAPTURE", "NVTX_INJECTION64_PATH"):
    os.environ.pop(variable, None)

if nsys := shutil.which("nsys"):
    os.environ.setdefault("X3D2_NVTX_REAL_NSYS", nsys)
    os.environ["PATH"] = f"{Path(__file__).parent / 'support'}:{os.environ['PATH']}"


@pytest.fixture(scope="session", autouse=True)
def ccache_ignores_the_runs_own_folder(tmp_path_factory):
    os.environ["CCACHE_BASEDIR"] = str(tmp_path_factory.getbasetemp())


def pytest_configure(config):
    config.addinivalue_line("markers", "native: needs what an emulator does not provide")


def pytest_sessionfinish(session, exitstatus):
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if exitstatus == 0 and reporter.stats.get("skipped"):
        session.exitstatus = CTEST_SKIP_CODE
