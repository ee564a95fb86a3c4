"""NVTX's counter and payload extensions."""

from harness import program
from profiling import counts, record, rows


def test_counters_and_structured_payloads_are_recorded():
    profile, _ = record([program("prof_extensions")])
    assert counts(profile) == {"from payload": 1, "from payload > from schema": 1, "from schema": 1}
    assert counts(profile, "marks") == {"from payload": 1}
    last = {name: row["values"]["last"] for name, row in rows(profile, "counters").items()}
    assert last == {"queue": -3, "fixed id": 0.5}
    assert profile["open"] == profile["unbalanced"] == []
