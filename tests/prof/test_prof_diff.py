"""`x3d2-prof diff`, and its use as a gate."""

import json
import os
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


def test_an_incomplete_profile_is_refused():
    old = stored("old.json", {"a": 500})
    note = "The profile is incomplete, because the live files could not grow: File too large."
    for fields in ({"incomplete": True}, {"notes": [note]}):
        new = stored("new.json", {"a": 100}, **fields)
        assert "one is incomplete" in prof("diff", old, new, "--fail-above", "5", status=2).stderr
        assert "new side, a profile is incomplete" in prof("diff", old, new).stdout


def test_the_whole_run_is_judged_when_no_single_range_is_large():
    old = stored("old.json", {f"r{n}": 1 for n in range(1000)})
    new = stored("new.json", {f"r{n}": 3 for n in range(1000)}, duration_ns=3000 * MS)
    text = prof("diff", old, new, "--fail-above", "10", status=1).stdout
    assert "The whole run: 1.00 s to 3.00 s (+200.0%)" in text
    assert "cannot tell noise from change" in text


@pytest.mark.parametrize(
    ("fields", "what"),
    [
        ({"command": ["app", "-x"]}, "commands"),
        ({"rank": 0, "world_size": 1}, "ranks"),
        ({"filter": "a"}, "filters"),
        ({"capture": "a:2"}, "capture windows"),
    ],
)
def test_sides_that_are_hard_to_compare_are_warned_of(fields, what):
    text = prof("diff", stored("old.json", {"a": 5}), stored("new.json", {"a": 5}, **fields)).stdout
    assert text.count("Warning") == 1 and f"the runs had different {what}." in text


def repeats(side, times):
    return [f"--{side}", *(stored(f"{side}{n}.json", {"a": t}) for n, t in enumerate(times))]


def test_repeats_show_their_spread_and_trip_the_gate_only_beyond_their_noise():
    old = repeats("old", [400, 410, 420, 500, 405])
    text = prof("diff", *old, *repeats("new", [402, 460, 470, 480, 490]), "--fail-above", 10).stdout
    assert cells(text, "a")[:4] == ["410 ms", "470 ms", "+14.6%", "-19.6% to +22.5%"]
    assert "within the noise" in text and "(5 repeats, " in text and "cannot tell" not in text
    slower = repeats("new", [510, 520, 530, 540, 550])
    text = prof("diff", *old, *slower, "--fail-above", 10, status=1).stdout
    assert "a: 410 ms to 530 ms (+29.3%, spread +2.0% to +37.5%)" in text
    prof("diff", *old, *slower, "--fail-above", 30)


def queueing(side, times, queued_shares):
    files = [
        stored(f"{side}{n}.json", {"a": time}, running_ns=1000 * MS, queued_ns=share * 1000 * MS)
        for n, (time, share) in enumerate(zip(times, queued_shares, strict=True))
    ]
    return [f"--{side}", *files]


def test_a_busy_machine_is_warned_of_and_changes_no_time():
    old = queueing("old", [500] * 5, [1] * 5)
    same = queueing("new", [500, 500, 500, 500, 900], [0] * 5)
    text = prof("diff", *old, *same, "--fail-above", 10).stdout
    assert text.count("was busy") == 1 and "The machine was busy in 5 of 5 old runs" in text
    old, slower = queueing("old", [500] * 5, [0] * 5), queueing("new", [750] * 5, [2] * 5)
    text = prof("diff", *old, *slower, "--fail-above", 10, status=1).stdout
    assert "a: 500 ms to 750 ms (+50.0%" in text and "busy in 5 of 5 new runs" in text


def test_a_program_without_ranges_is_judged_by_its_whole_run():
    old, new = stored("old.json", {}), stored("new.json", {}, duration_ns=1500 * MS)
    assert (
        "The whole run: 1.00 s to 1.50 s"
        in prof("diff", old, new, "--fail-above", 10, status=1).stdout
    )
    prof("diff", new, old, "--fail-above", 10, "--fail-on-missing")


def test_fail_on_missing_names_the_ranges_that_are_gone_and_not_those_that_moved():
    old = stored("old.json", {"moves": 5, "goes": 5})
    new = stored("new.json", {"comes": 9, "comes > moves": 5})
    text = prof("diff", old, new, "--fail-on-missing", status=1).stdout
    assert text.endswith("Ranges of the old side that are gone:\n  goes\n")
    prof("diff", old, new, "--fail-above", 10)
    prof("diff", old, new, "--fail-above", 10, "--fail-on-missing", status=1)
    assert "No range of the old side is gone" in prof("diff", new, new, "--fail-on-missing").stdout
    prof("diff", old, stored("none.json", {}), "--fail-above", 10, "--fail-on-missing", status=1)
    cut = stored("cut.json", {"moves": 5}, incomplete=True)
    assert "--fail-on-missing needs" in prof("diff", old, cut, "--fail-on-missing", status=2).stderr


def test_a_run_stores_its_time_on_a_core_and_waiting_for_one():
    one_core = {"preexec_fn": lambda: os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])}
    profile, _ = record(actor("threads 3 { push r repeat 3000000 { mark m } pop }"), **one_core)
    assert profile["queued_ns"] > profile["running_ns"] / 2 > profile["cpu_ns"] / 4 > 0


def jobs(side, times, ids):
    """Three ranks for each time. The names do not say which files belong together."""
    files = [
        stored(
            f"{side}.{(7 * (3 * launch + rank)) % 16}.json",
            {"a": time + rank},
            rank=rank,
            world_size=3,
            **({"job": str(launch)} if ids else {"start_unix_ns": 10**18 + launch * 2000 * MS}),
        )
        for launch, time in enumerate(times)
        for rank in range(3)
    ]
    return [f"--{side}", *sorted(files)]


@pytest.mark.parametrize("ids", [True, False])
def test_ranks_are_sorted_into_jobs_and_jobs_are_repeats(ids):
    old, new = jobs("old", range(399, 449, 10), ids), jobs("new", range(499, 549, 10), ids)
    text = prof("diff", *old, *new, "--fail-above", 10, status=1).stdout
    assert text.count("(5 repeats, 3 ranks, ") == 2 and "Warning" not in text
    assert cells(text, "a")[:4] == ["420 ms", "520 ms", "+23.8%", "+13.6% to +35.0%"]
    assert "missing ranks" in prof("diff", *old, *new[:-1], "--fail-above", 10, status=2).stderr


def test_one_rank_may_be_compared_with_another_but_not_with_a_job():
    old, new = jobs("old", [400], True), jobs("new", [400], True)
    assert "one rank out of 3" in prof("diff", old[1], new[1], "--fail-above", 10).stdout
    prof("diff", *old, *new[:2], "--fail-above", 10, status=2)
    assert "missing ranks" in prof("diff", *old[:3], *new[:3], "--fail-above", 10).stdout


@pytest.mark.parametrize("arguments", [[], ["--old", "a"], ["a", "b", "--old", "a", "--new", "b"]])
def test_each_side_is_named_once(arguments):
    assert "--old" in prof("diff", *arguments, status=2).stderr
