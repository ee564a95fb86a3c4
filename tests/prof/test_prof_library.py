"""What the recorder learns from x3d2-nvtx in particular: call sites, counters and the window."""

import pytest
from harness import SOURCE_DIR, program
from profiling import MS, actor, cells, counts, events, read_csv, record, rows

WHOLE = {
    "solve": 1,
    "request": 1,
    "solve > warm_up": 1,
    "solve > step": 10,
    "solve > step > write@io": 10,
}


def annotated(*flags, **variables):
    return record([program("prof_annotated")], *flags, env=variables)


def test_ranges_show_the_line_that_opened_them():
    profile, summary = annotated("--csv", "p.csv")
    source = (SOURCE_DIR / "tests/prof/programs/annotated.cpp").read_text().splitlines()
    assert counts(profile) == WHOLE
    for row in profile["ranges"] + profile["marks"]:
        assert row["file"].endswith("annotated.cpp")
        assert f'"{row["path"][-1]}"' in source[row["line"] - 1]
    line = rows(profile)["solve > step"]["line"]
    assert cells(summary, "step")[-1] == f"annotated.cpp:{line}"
    assert read_csv("p.csv")[":step"]["Line"] == str(line)


def test_counters_and_payloads_are_shown():
    _, summary = annotated("--trace", "t.json")
    assert cells(summary, "residual")[:5] == ["10", "0.1", "0.1", "0.292897", "1"]
    assert cells(summary, "write@io")[-2] == "10,000"
    assert [e["args"]["value"] for e in events("t.json", "C")] == [1 / n for n in range(1, 11)]


@pytest.mark.parametrize(("window", "steps"), [("step:3-5", 3), ("step:7", 1), ("step:4-", 7)])
def test_the_window_leaves_warm_up_out_and_clips_what_straddles_it(window, steps):
    profile, summary = annotated("--trace", "t.json", X3D2_NVTX_CAPTURE=window)
    found = rows(profile)
    assert "solve > warm_up" not in found
    assert found["solve > step"]["count"] == found["solve > step > write@io"]["count"] == steps
    assert found["solve > step"]["total_ns"] <= found["solve"]["total_ns"] <= profile["window_ns"]
    assert found["request"]["total_ns"] <= profile["window_ns"] < profile["duration_ns"] - 300 * MS
    assert (
        found["solve"]["total_ns"] == found["solve"]["self_ns"] + found["solve > step"]["total_ns"]
    )
    assert [event["name"] for event in events("t.json", "X")].count("step") == steps
    assert cells(summary, "residual")[0] == str(steps)
    assert f"X3D2_NVTX_CAPTURE={window}" in summary


def test_a_process_whose_own_window_never_opened_is_mentioned():
    script = ["sh", "-c", '"$@"; "$0"', program("prof_annotated"), *actor("push lost pop")]
    profile, summary = record(script, env={"X3D2_NVTX_CAPTURE": "step:3"})
    assert "lost" not in rows(profile) and "their own window never opened: 1." in summary


def test_a_window_opens_on_a_range_that_the_filter_holds_back():
    profile, summary = annotated(X3D2_NVTX_CAPTURE="step:3-5", X3D2_NVTX_FILTER="-step")
    assert counts(profile)["solve > write@io"] == 3
    assert "Limited by X3D2_NVTX_FILTER=-step" in summary


def test_a_malformed_filter_is_not_said_to_limit_anything():
    profile, summary = annotated(X3D2_NVTX_FILTER="a@b@c")
    assert counts(profile) == WHOLE and "is ignored" in summary and "Limited by" not in summary


@pytest.mark.parametrize("value", ["", " ", "step:5-2"])
def test_a_blank_or_malformed_window_is_no_window(value):
    assert counts(annotated(X3D2_NVTX_CAPTURE=value)[0]) == WHOLE


@pytest.mark.parametrize(
    ("variable", "value", "cause"),
    [
        ("X3D2_NVTX_CAPTURE", "step:99", "X3D2_NVTX_CAPTURE=step:99 never opened"),
        ("X3D2_NVTX_FILTER", "nothing", "X3D2_NVTX_FILTER=nothing filtered them all out"),
        ("X3D2_NVTX", " Off ", "The ranges are switched off"),
    ],
)
def test_an_empty_profile_names_the_setting_behind_it(variable, value, cause):
    profile, summary = annotated(**{variable: value})
    assert profile["ranges"] == [] and cause in summary
