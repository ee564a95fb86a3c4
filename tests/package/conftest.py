import pytest
from consuming import moved_install


@pytest.fixture(scope="session")
def prefix(tmp_path_factory):
    return moved_install(tmp_path_factory.mktemp("install"))
