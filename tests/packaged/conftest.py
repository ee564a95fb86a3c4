"""`.ci/packages` runs these tests. They download and compile too much for `./dev test`."""

import pytest
from consuming import copy_project
from installing import PACKAGES_DIR, Environment


@pytest.fixture(autouse=True)
def in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("PYTHONPATH")


@pytest.fixture(scope="session")
def installed(tmp_path_factory):
    environment = Environment(tmp_path_factory.mktemp("venv"), "nvtx", "pandas")
    environment.follow("wheel install", cwd=PACKAGES_DIR, env={"PIP_NO_INDEX": 1})
    return environment


@pytest.fixture
def quickstart(tmp_path):
    return copy_project("examples/quickstart", tmp_path / "quickstart")
