"""A program that knows nothing of this project: NVIDIA's Python package."""

import sys

import pytest
from profiling import counts, record, rows

SCRIPT = """
import multiprocessing, nvtx

@nvtx.annotate("work", domain="pool")
def work():
    nvtx.mark("tick")

with nvtx.annotate("main"):
    request = nvtx.start_range("request")
    for _ in range(100):
        with nvtx.annotate("load", payload=8):
            work()
    child = multiprocessing.get_context("fork").Process(target=work)
    child.start()
    child.join()
    nvtx.end_range(request)
"""


def test_python_ranges_are_recorded():
    pytest.importorskip("nvtx")
    profile, _ = record([sys.executable, "-c", SCRIPT])
    assert counts(profile) == {
        "main": 1,
        "request": 1,
        "main > load": 100,
        "main > load > work@pool": 100,
        "main > work@pool": 1,
    }
    assert counts(profile, "marks") == {"tick": 101}
    assert rows(profile)["main > load"]["values"]["sum"] == 800
    assert profile["open"] == profile["unbalanced"] == []


def test_the_filter_is_not_said_to_limit_what_it_does_not():
    pytest.importorskip("nvtx")
    profile, summary = record([sys.executable, "-c", SCRIPT], env={"X3D2_NVTX_FILTER": "-load"})
    assert counts(profile)["main > load"] == 100 and "Limited by" not in summary
    assert "only on x3d2-nvtx's own ranges, and not on load." in summary
