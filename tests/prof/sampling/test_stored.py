"""What `report` makes of stored samples."""

from pathlib import Path

import pytest
from profiling import MS, cells, prof, stored


def row(path, function, count, **more):
    return {"path": path.split(), "module": "/bin/app", "function": function, "count": count} | more


def with_samples(name, *rows, period=MS, **fields):
    return stored(name, {"a": 1}, samples=list(rows), sample_period_ns=period, **fields)


def sample_tables(*arguments):
    summary = prof("report", *arguments).stdout
    return summary[summary.index("CPU samples") :]


def test_ranks_that_sampled_at_different_rates_add_up_by_time():
    fast = with_samples("p.0.json", row("a", "f", 100), rank=0)
    slow = with_samples("p.1.json", row("a", "f", 10), row("a", "g", 20), period=10 * MS, rank=1)
    summary = sample_tables(fast, slow)
    assert cells(summary, "f")[:2] == cells(summary, "g")[:2] == ["200 ms", "50.0%"]


def test_flat_joins_the_paths_of_one_name():
    profile = with_samples("p.json", row("a c", "f", 30), row("b c", "f", 10))
    assert cells(sample_tables(profile), "a > c")[0] == "30.0 ms"
    assert cells(sample_tables(profile, "--flat"), "c")[0] == "40.0 ms"


def test_small_rows_are_left_out_unless_all_are_asked_for():
    profile = with_samples("p.json", row("a", "large", 1000), row("a", "tiny", 1))
    assert "tiny" not in sample_tables(profile) and "--all shows them" in sample_tables(profile)
    assert cells(sample_tables(profile, "--all"), "tiny")[0] == "1.00 ms"


def test_names_cannot_steer_the_terminal():
    profile = with_samples("p.json", row("a", "f\x1b[2J", 1, file="/x\x07.c", line=3))
    assert "Hottest line: x\\x07.c:3 in f\\x1b[2J," in sample_tables(profile)


def with_stacks(*stacks, functions=("main", "f")):
    listed = [{"module": "/bin/app", "function": name} for name in functions]
    return with_samples(
        "p.json", row("a", functions[-1], 10), stacks=stacks, stack_functions=listed
    )


def test_a_sample_with_no_stack_is_cut_short_and_a_name_cannot_break_a_folded_line():
    profile = with_stacks(
        {"path": ["a"], "functions": [0, 1], "count": 7}, functions=("x;y\nz", "f")
    )
    prof("report", profile, "--folded", "f.txt")
    assert Path("f.txt").read_text() == "a;(cut short);f 3\na;x:y z;f 7\n"


@pytest.mark.parametrize("functions", [[], [2], [-1], "f"])
def test_damaged_stacks_are_refused(functions):
    profile = with_stacks({"path": ["a"], "functions": functions, "count": 1})
    assert "is damaged" in prof("report", profile, status=2).stderr


def test_a_library_of_the_system_without_lines_gets_advice_that_can_be_followed():
    summary = sample_tables(with_samples("p.json", row("a", "f", 9, module="/usr/lib/libmd.so")))
    assert "libmd.so has no debug information" in summary and "-g" not in summary


@pytest.mark.parametrize(
    ("sample", "period"),
    [(row("a", "f", 1), 0), (row("a", "f", -1), MS), (row("a", "f", 2**63), MS), (7, MS)],
)
def test_damaged_samples_are_refused(sample, period):
    assert (
        "is damaged"
        in prof("report", with_samples("p.json", sample, period=period), status=2).stderr
    )
