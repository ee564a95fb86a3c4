"""The library under the real Nsight Systems, and the recipes in docs/nsight.md."""

import sqlite3

import pytest
from harness import nsys_counts, nsys_profile, program

ON_WINDOW = ["-c", "nvtx", "-p", "capture@x3d2", "--capture-range-end=stop"]


@pytest.fixture
def report(tmp_path):
    return tmp_path / "report"


def profile(report, *options, **env):
    result = nsys_profile(report, program("annotated_program"), options=options, env=env)
    assert "finished" in result.stdout
    return result


def query(report, statement):
    """Reads the export that `nsys_counts` left."""
    return [row[0] for row in sqlite3.connect(f"{report}.sqlite").execute(statement)]


def entry_numbers(report):
    loops = "FROM NVTX_EVENTS JOIN StringIds ON textId = id WHERE value = 'loop1'"
    return query(report, f"SELECT int64Value {loops} ORDER BY start")


def test_names_domains_counts_and_ends(report):
    assert "active" in profile(report).stdout
    assert nsys_counts(report) == {
        ":loop1": 300,
        ":parity 0": 150,
        ":parity 1": 150,
        "io:write": 300,
        ":worker": 1,
        "plugin:request": 1,
    }
    assert entry_numbers(report) == list(range(1, 301))
    # An entry that was not closed would overlap the next.
    loops = "FROM NVTX_EVENTS WHERE int64Value IS NOT NULL ORDER BY start"
    starts, ends = query(report, f"SELECT start {loops}"), query(report, f"SELECT end {loops}")
    assert all(end <= start for end, start in zip(ends, starts[1:]))


def test_a_plain_name_starts_a_capture(report):
    profile(report, "-c", "nvtx", "-p", "loop1", "--capture-range-end=stop")
    assert nsys_counts(report) == {":loop1": 1, ":parity 1": 1, "io:write": 1}


def test_the_end_of_a_capture_ends_the_program_unless_told_otherwise(report):
    lives_on = ["sh", "-c", '"$0"; exec sleep 120', program("annotated_program")]
    nsys_profile(report, *lives_on, options=["-c", "nvtx", "-p", "loop1"], status=143)
    assert nsys_counts(report)[":loop1"] == 1


def test_repeat_gives_one_report_for_each_entry(report):
    profile(report, "-c", "nvtx", "-p", "write@io", "--capture-range-end=repeat:2")
    reports = sorted(path.with_suffix("") for path in report.parent.glob("*.nsys-rep"))
    assert [nsys_counts(each) for each in reports] == [{"io:write": 1}] * 2


def test_the_window_gives_one_report_with_exactly_its_entries(report):
    profile(report, *ON_WINDOW, X3D2_NVTX_CAPTURE="loop1:101-200", X3D2_NVTX_FILTER="-parity*")
    assert len(list(report.parent.glob("*.nsys-rep"))) == 1
    assert nsys_counts(report) == {"x3d2:capture": 1, ":loop1": 100, "io:write": 100}
    assert entry_numbers(report) == list(range(101, 201))


def test_an_open_ended_window_runs_to_exit(report):
    profile(report, *ON_WINDOW, X3D2_NVTX_CAPTURE="loop1:291-")
    assert nsys_counts(report)[":loop1"] == 10


def test_a_window_that_never_opens_is_explained(report):
    result = profile(report, *ON_WINDOW, X3D2_NVTX_CAPTURE="loop1:301")
    assert "never opened: 'loop1' was seen 300 times" in result.stdout + result.stderr
    assert not list(report.parent.glob("*.nsys-rep"))


def test_a_domain_that_nsys_leaves_out_disturbs_no_other(report):
    profile(report, "--nvtx-domain-exclude=default,plugin")
    assert nsys_counts(report) == {"io:write": 300}


def test_instrumented_functions(report):
    nsys_profile(report, program("functions_program"), "exception")
    counts = {"functions:main": 1, "functions:catcher()": 1, "functions:thrower(int)": 4}
    assert nsys_counts(report) == counts


def test_qualified_names_units_categories_colours_and_thread_names(report):
    nsys_profile(report, program("named_things"))
    assert nsys_counts(report) == {":fluid::step": 3, ":detail": 1, ":halo": 3, ":left open": 3}

    def of_range(name, column):
        named = f"NVTX_EVENTS JOIN StringIds ON textId = id WHERE value = '{name}'"
        return query(report, f"SELECT DISTINCT {column} FROM {named}")

    assert of_range("halo", "uint64Value") == [4096]
    assert of_range("detail", "doubleValue") == [1.5e9]
    assert of_range("halo", "color & 0xffffffff") == [0xFF76B900]
    assert of_range("halo", "category") == [2]
    named = "FROM NVTX_EVENTS JOIN ENUM_NSYS_EVENT_TYPE ON eventType = id WHERE name ="
    assert query(report, f"SELECT category || text {named} 'NvtxCategory'") == ["2steel"]
    writer = query(report, f"SELECT globalTid {named} 'NvtxThread' AND text = 'writer'")
    assert writer == of_range("halo", "globalTid")
