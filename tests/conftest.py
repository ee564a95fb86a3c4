"""Keeps the caller's settings out of the tests, and lets CTest see a skip."""

import os

import pytest

pytest.register_assert_rewrite("harness")

CTEST_SKIP_CODE = 77

for variable in ("X3D2_NVTX", "X3D2_NVTX_FILTER", "X3D2_NVTX_CAPTURE", "NVTX_INJECTION64_PATH"):
    os.environ.pop(variable, None)


@pytest.fixture(scope="session", autouse=True)
def ccache_ignores_the_runs_own_folder(tmp_path_factory):
    os.environ["CCACHE_BASEDIR"] = str(tmp_path_factory.getbasetemp())


def pytest_configure(config):
    config.addinivalue_line("markers", "native: needs what an emulator does not provide")


def pytest_sessionfinish(session, exitstatus):
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if exitstatus == 0 and reporter.stats.get("skipped"):
        session.exitstatus = CTEST_SKIP_CODE
