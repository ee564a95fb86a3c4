"""The peak host memory of each process and rank."""

import re
import sys

import pytest
from harness import program
from profiling import actor, load, prof, record

HOLD = """
import nvtx, os, sys, time
with nvtx.annotate("hold"):
    held = b"x" * (int(sys.argv[1]) << 20)
    del held
if sys.argv[2:]:
    time.sleep(1)
    os.kill(os.getpid(), 9)
"""


def mebibytes(profile):
    return [each["host_bytes"] >> 20 for each in profile["peak_memory"]]


def test_it_is_what_the_process_itself_reads():
    result = prof(
        "run",
        "-o",
        "p.json",
        "--",
        *actor("push a pop exec ?", program("prof_actor")),
        *"push b pop peak_memory".split(),
    )
    own = 1024 * int(result.stdout.split()[1])
    (peak,) = load("p.json")["peak_memory"]
    assert peak["host_bytes"] == pytest.approx(own, abs=1 << 20)
    assert re.search(r"^Peak host memory: [\d.]+ MB\.$", result.stderr, re.M)


def test_a_process_that_is_killed_has_its_peak():
    pytest.importorskip("nvtx")
    profile, _ = record([sys.executable, "-c", HOLD, 200, "killed"], status=137)
    assert 200 <= mebibytes(profile)[0] < 260


def test_each_process_and_rank_has_its_own():
    pytest.importorskip("nvtx")
    script = (
        'for rank in 0 1; do PMI_RANK=$rank PMI_SIZE=2 "$0" -c "$1" $((100 + 200 * rank)); done'
    )
    profile, summary = record(["sh", "-c", script, sys.executable, HOLD])
    assert [each["rank"] for each in profile["peak_memory"]] == [1, 0]
    assert mebibytes(profile)[0] - mebibytes(profile)[1] == pytest.approx(200, abs=5)
    assert re.search(r"Peak host memory: 3\d\d MB in rank 1, 1\d\d MB in rank 0\.", summary)


def test_many_processes_are_cut_to_the_largest():
    script = 'for each in $(seq 40); do "$0" push a pop; done'
    profile, summary = record(["sh", "-c", script, program("prof_actor")])
    assert len(profile["peak_memory"]) == 32 and "and 29 more." in summary
