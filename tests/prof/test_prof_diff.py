"""`x3d2-prof diff`, and its use as a gate."""

import json
from pathlib import Path

import pytest
from profiling import MS, actor, cells, prof, record, stored


def gate(before, after, limit, status, *flags):
    files = stored("old.json", before), stored("new.json", after)
    return prof("diff", *files, "--fail-above", limit, *flags, status=status)


def test_ranges_stand_side_by_side_with_those_that_came_and_went():
    old = stored("old.json", {"main": 500, "main > a": 100, "main > went": 30})
    new = stored("new.json", {"main": 400, "main > a": 150, "main > came": 20})
    text = prof("diff", old, new).stdout
    assert cells(text, "main") == ["500 ms", "400 ms", "-20.0%", "1", "1"]
    assert cells(text, "a")[2] == "+50.0%"
    assert cells(text, "went") == ["30.0 ms", "-", "gone", "1", "-"]
    assert cells(text, "came") == ["-", "20.0 ms", "new", "-", "1"]


@pytest.mark.parametrize(("limit", "status"), [("10", 0), ("9.9", 1), ("5%", 1), (" 20 % ", 0)])
def test_the_gate_trips_above_the_limit(limit, status):
    text = gate({"a": 500}, {"a": 550}, limit, status).stdout
    assert ("a: 500 ms to 550 ms (+10.0%)" in text) == bool(status)


def test_tiny_ranges_do_not_trip_it_until_they_are_no_longer_tiny():
    gate({"a": 500, "tiny": 0.001}, {"a": 500, "tiny": 5}, "5", 0)
    gate({"a": 500, "tiny": 0.001}, {"a": 500, "tiny": 50}, "5", 1)


def test_a_range_that_moved_is_judged_by_its_name():
    assert "a: 100 ms to 200 ms" in gate({"a": 100}, {"main": 200, "main > a": 200}, "5", 1).stdout
    gate({"a": 100}, {"main": 100, "main > a": 100}, "5", 0)


def test_flat_judges_by_name_alone():
    before, after = {"x > a": 100, "y > a": 200}, {"x > a": 200, "y > a": 100}
    gate(before, after, "5", 1)
    gate(before, after, "5", 0, "--flat")


def test_gpu_time_trips_it_too():
    for name, milliseconds in (("old.json", 100), ("new.json", 200)):
        profile = json.loads(Path(stored(name, {"launch": 0.01})).read_text())
        profile["ranges"][0]["gpu"] = {"kernel_ns": milliseconds * MS, "copy_ns": 0, "memset_ns": 0}
        Path(name).write_text(json.dumps(profile))
    text = prof("diff", "old.json", "new.json", "--fail-above", "5", status=1).stdout
    assert "launch on the GPU: 100 ms to 200 ms" in text


@pytest.mark.parametrize("limit", ["-1", "nan", "ten", "2,5"])
def test_a_bad_limit_is_an_error(limit):
    assert "not a percentage" in gate({"a": 1}, {"a": 1}, limit, 2).stderr


def test_the_gate_does_not_pass_for_want_of_anything_to_judge():
    assert "a range that both" in gate({"a": 500}, {}, "5", 2).stderr
    for ending, status in (("raise 9", 137), ("exit 1", 1)):
        record(actor(f"push a pop {ending}"), status=status)
        result = prof("diff", "old.json", "p.json", "--fail-above", "5", status=2)
        assert "ended with status 0" in result.stderr
