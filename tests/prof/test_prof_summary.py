"""What the summary and the CSV say of a run."""

import collections
import fcntl
import math
import os
import pty
import random
import re
import statistics
import struct
import subprocess
import termios
import time
import unicodedata

import pytest
from harness import program
from profiling import MS, actor, cells, counts, events, prof, read_csv, record, rows


def test_the_tree_has_exact_counts_and_nests_across_domains():
    profile, summary = record(
        actor("push main repeat 1000 { push a domain io push b pop domain - pop push b pop } pop")
    )
    assert counts(profile) == {
        "main": 1,
        "main > a": 1000,
        "main > a > b@io": 1000,
        "main > b": 1000,
    }
    assert "\n    b@io " in summary
    assert cells(summary, "a")[0] == "1,000"
    assert cells(summary, "Range") == "Calls Total Self Share Mean Median P99 Max".split()


def test_times_agree_with_the_wall_clock():
    before = time.monotonic_ns()
    profile, _ = record(actor("push outer sleep 100 push inner sleep 200 pop pop"))
    wall = time.monotonic_ns() - before
    outer, inner = rows(profile)["outer"], rows(profile)["outer > inner"]
    assert inner["total_ns"] >= 200 * MS and outer["self_ns"] >= 100 * MS
    assert outer["total_ns"] == outer["self_ns"] + inner["total_ns"]
    assert outer["total_ns"] <= profile["duration_ns"] <= wall


def test_self_times_add_up_to_the_total():
    profile, _ = record(actor("push a repeat 1000 { push b push c pop pop push c pop } pop"))
    assert sum(row["self_ns"] for row in profile["ranges"]) == rows(profile)["a"]["total_ns"]


def test_threads_are_merged():
    profile, summary = record(
        actor("threads 4 { push w repeat 20000 { push x pop } sleep 200 pop }")
    )
    assert counts(profile) == {"w": 4, "w > x": 80000}
    assert "A share passes 100%" in summary


def test_flat_sorts_by_self_time_and_counts_recursion_once():
    script = "push top push f push g push f sleep 200 pop pop pop sleep 20 pop"
    profile, summary = record(actor(script), "--flat", "--csv", "p.csv")
    outer, inner = (rows(profile)[path]["total_ns"] for path in ("top > f", "top > f > g > f"))
    table = summary.partition("\nRange ")[2].splitlines()
    assert [line.split()[0] for line in table[1:4]] == ["f", "top", "g"]
    assert cells(summary, "f")[:2] == ["2", f"{outer / MS:.0f} ms"]
    row = read_csv("p.csv")[":f"]
    assert int(row["Outermost Time (ns)"]) == outer
    assert int(row["Total Time (ns)"]) == outer + inner


@pytest.mark.parametrize("calls", [1, 2, 7, 100, 3000])
def test_percentiles_are_within_two_percent_of_the_exact_ones(calls):
    record(actor(f"repeat {calls} {{ push r spin pop }}"), "--csv", "p.csv", "--trace", "t.json")
    exact = sorted(round(event["dur"] * 1000) for event in events("t.json", "X"))
    row = read_csv("p.csv")[":r"]
    assert len(exact) == calls
    assert float(row["Med (ns)"]) == pytest.approx(statistics.median(exact), rel=0.02)
    assert float(row["P99 (ns)"]) == pytest.approx(exact[math.ceil(0.99 * calls) - 1], rel=0.02)
    assert [int(row[f"{key} (ns)"]) for key in ("Min", "Max")] == [exact[0], exact[-1]]
    assert int(row["Total Time (ns)"]) == sum(exact)
    deviation = statistics.stdev(exact) if calls > 1 else 0
    assert float(row["StdDev (ns)"]) == pytest.approx(deviation, abs=0.1)


@pytest.mark.parametrize("flags", [[], ["--trace", "t.json"]])  # The recorder has two paths.
@pytest.mark.parametrize("seed", range(10))
def test_random_pushes_and_pops_match_a_model(seed, flags):
    chance = random.Random(seed)
    script, stack, expected, surplus = [], [], collections.Counter(), 0
    for _ in range(400):
        domain, name = chance.choice(["-", "x", "y"]), chance.choice("abc")
        if chance.random() < 0.45:
            script.append(f"domain {domain} push {name}")
            stack.append((domain, name if domain == "-" else f"{name}@{domain}"))
            expected[" > ".join(label for _, label in stack)] += 1
        else:
            script.append(f"domain {domain} pop")
            own = [level for level, entry in enumerate(stack) if entry[0] == domain]
            surplus += not own
            if own:
                del stack[own[-1]]
    profile, _ = record(actor(" ".join(script)), *flags)
    assert counts(profile) == expected
    assert sum(fault["count"] for fault in profile["unbalanced"]) == surplus
    assert sum(row.get("open", 0) for row in profile["ranges"]) == len(stack)
    assert sum(row["self_ns"] for row in profile["ranges"]) <= profile["duration_ns"]


def test_a_start_end_range_may_end_on_another_thread_but_only_once():
    profile, _ = record(actor("repeat 200 { start request thread { end } end } start left"))
    assert counts(profile) == {"request": 200, "left": 1}
    assert [(row["kind"], row["path"]) for row in profile["open"]] == [("start_end", ["left"])]


def test_marks_and_payload_totals_are_shown():
    script = "mark plain payload 1500 repeat 3 { push write pop } mark m payload nan mark m"
    profile, summary = record(actor(script))
    assert cells(summary, "write")[-1] == "4,500"
    assert cells(summary, "plain") == ["1"]
    assert cells(summary, "m") == ["2", "nan", "1,500", "nan", "1,500", "nan"]
    assert summary == prof("report", "p.json").stdout + "\nProfile: p.json\n"


def test_wide_null_and_registered_messages_arrive():
    profile, _ = record(actor("odd_messages"))
    assert counts(profile) == {"wide é\U0001f600": 1, "": 1, "registered": 1}
    assert "values" not in rows(profile)["registered"]


def test_rows_that_are_left_out_are_counted():
    _, summary = record(actor("push top repeat 300 { push n# pop } push slow sleep 50 pop pop"))
    assert "98 smaller ranges not shown" in summary and cells(summary, "slow")
    assert prof("report", "p.json", "--all").stdout.count("\n  n") == 300


@pytest.mark.parametrize("width", [40, 80, 132])
def test_the_summary_fits_the_terminal_and_names_every_column(width):
    record(actor("push ? payload 1 push ? pop mark m pop", "long" * 60, "計算" * 40))
    ours, theirs = pty.openpty()
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", 24, width, 0, 0))
    subprocess.run([program("x3d2-prof"), "report", "p.json"], stdout=theirs, check=True)
    os.write(theirs, b"END")
    shown = b""
    while not shown.endswith(b"END"):
        shown += os.read(ours, 65536)
    text = shown.decode()
    for line in text.splitlines():
        assert sum(1 + (unicodedata.east_asian_width(c) == "W") for c in line) <= width
    assert {"Calls", "Total", "Self", "Share", "Median", "P99", "Max", "shortened"} <= {
        *re.findall(r"\w+", text)
    }


@pytest.mark.parametrize(("locale", "bar"), [("C", "####"), ("C.UTF-8", "████")])
def test_bars_suit_the_locale(locale, bar):
    assert bar in record(actor("push r sleep 300 pop"), env={"LC_ALL": locale})[1]
