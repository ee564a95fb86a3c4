import pytest
from harness import require_gpu


@pytest.fixture(autouse=True, scope="module")
def gpu():
    require_gpu()
