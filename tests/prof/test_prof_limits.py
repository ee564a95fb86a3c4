"""Past its limits the recorder folds ranges into one row, and what it stores stays bounded."""

from pathlib import Path

import pytest
from profiling import actor, counts, record, rows, running

FOLDED = "(folded)@x3d2-prof"


def test_names_past_the_limit_are_folded():
    profile, summary = record(actor("repeat 100500 { push n# pop } push n7 pop"))
    found = counts(profile)
    assert (len(found), found[FOLDED], found["n7"]) == (100_001, 500, 2)
    assert "limit of 100,000 distinct names" in summary


def test_ranges_past_the_depth_limit_are_folded_and_stay_balanced():
    profile, summary = record(actor("repeat 5000 { push f } repeat 5000 { pop } push after pop"))
    assert counts(profile)["f > " * 1024 + FOLDED] == 5000 - 1024
    assert counts(profile)["after"] == 1 and len(profile["ranges"]) == 1026
    assert profile["open"] == profile["unbalanced"] == []
    assert "limit of 1,024 levels" in summary


def test_paths_past_the_limit_are_folded():
    profile, summary = record(actor("repeat 450 { push a# repeat 450 { push b# pop } pop }"))
    assert sum(counts(profile).values()) == 450 * 451
    assert len(profile["ranges"]) == 200_001
    assert rows(profile)[FOLDED]["total_ns"] < profile["duration_ns"]
    assert "200,000 call paths" in summary


def test_open_start_end_ranges_past_the_limit_are_folded():
    profile, summary = record(actor("repeat 1000010 { start s } repeat 1000010 { end }"))
    assert counts(profile) == {"s": 1_000_000, FOLDED: 10}
    assert "1,000,000 open start/end ranges" in summary


def test_two_domains_that_take_turns_do_not_nest_without_end():
    turn = "domain y push b domain x pop push a domain y pop"
    profile, _ = record(actor(f"domain x push a repeat 5000 {{ {turn} }} pop"))
    assert counts(profile) == {"a@x": 1, "a@x > b@y": 5000, "b@y > a@x": 5000}


def test_a_very_long_name_arrives_whole():
    name = "x" * 120_000
    assert counts(record(actor("push ? pop", name))[0]) == {name: 1}


@pytest.mark.parametrize(
    "step", ["push r pop start s end", "start s thread { push r pop end push unclosed }"]
)
def test_the_live_files_do_not_grow_with_ranges_or_ended_threads(step):
    with running(actor(f"repeat 5000 {{ {step} }} ready hang")):
        assert sum(file.stat().st_size for file in Path("p.json.live").iterdir()) < 140_000
