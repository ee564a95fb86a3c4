"""The fields of structured payloads, in the timeline."""

import json

from harness import program
from profiling import counts, events, prof, record, rows

LAYOUTS = {
    "numbers": {
        "small": 200,
        "least": -(2**63),
        "most": 2**64 - 1,
        "real": 0.1,
        "single": 1.5,
        "5": -7,
    },
    "terminated": {"path": "/data/a", "offset": 4096, "empty": "", "mode": "rw", "share": 0.25},
    "indexed": {"first": "abc", "length": 5, "second": "de\0fg", "after": -1},
    "fixed": {"short": "ab", "full": "xyz", "after": 1},
    "pointers": {"plain": "one", "sized": "two", "counted": "three", "null": "", "on_device": 64},
    "wide": {"before": 1, "utf16": "é🚀", "utf32": "€🚀x", "broken": "a\ufffd"},
    "enum": {"op": "sum", "negative": "none", "other": 9, "after": 5},
    "compound": {
        "shape[0]": 3,
        "shape[1]": 4,
        "peer.rank": 1,
        "peer.tag": 77,
        "label": "registered",
    },
    "two payloads": {"word": "abcd", "0": 4},
    "no schema": {"0": "bare"},
}
MESSAGES = ["sized", "indexed", "wide €", "after an enum", "unterminated", "the schema"]


def traced(scene):
    return record([program("prof_fields"), scene], "--trace", "t.json")


def args_by_name(path="t.json"):
    return {each["name"]: each.get("args") for each in events(path) if each["ph"] in "Xbi"}


def test_fields_of_every_layout_reach_the_timeline():
    _, summary = traced("layouts")
    assert json.dumps(args_by_name()) == json.dumps(LAYOUTS)
    assert "Payloads whose" not in summary


def test_a_message_of_any_layout_names_its_event_or_gets_a_note():
    profile, summary = record([program("prof_fields"), "messages"])
    assert counts(profile, "marks") == dict.fromkeys(MESSAGES, 1)
    assert "category or colour could not be read: 1." in summary


def test_awkward_names_and_values_lose_nothing_even_in_a_merge():
    traced("awkward")
    prof("merge", "t.json", "-o", "merged.json")
    expected = {
        "text": {'a"\n\ufffd': '"},\n</script>\\\x01\ufffd', "x3d2_clock": "x3d2_clock"},
        "clashes": {
            "n": 1,
            "n (2)": 2,
            "n (2) (2)": 3,
            "value (2)": 4,
            "color (2)": 5,
            "\ufffd": 6,
            "\ufffd (2)": 7,
        },
        "not finite": {"a": "nan", "b": "inf", "c": "-inf"},
    }
    assert args_by_name() == args_by_name("merged.json") == expected


def test_what_is_too_long_or_unreadable_is_said_to_be_cut():
    _, summary = traced("incomplete")
    found = args_by_name()
    many = found.pop("many")
    # Each takes 16 bytes and its name, of 16 KiB.
    assert many.pop("cut") and many == {f"byte[{index}]": 1 for index in range(659)}
    assert found == {
        "long": {"text": "€" * (4096 // 3), "after": 1, "cut": True},
        "short": {"there": 1, "cut": True},
        "negative": {"cut": True},
        "unknown": {"there": 1, "cut": True},
    }
    assert "too long for the timeline, or not readable: 5." in summary
    assert "Payloads whose" not in record([program("prof_fields"), "incomplete"])[1]


def test_each_range_keeps_its_own_fields():
    traced("ranges")
    assert args_by_name() == {
        "read": {"value": 512, "category": "3", "path": "a.bin"},
        "inner": {"n": 1, "n (2)": 3},
        "fetch": {"n": 2, "n (2)": 3},
        "plain": None,
        "plain async": None,
        "plain mark": None,
    }


def test_the_payload_among_the_fields_counts_without_a_timeline():
    profile, _ = record([program("prof_fields"), "ranges"])
    assert rows(profile)["read@io"]["values"]["sum"] == 512


def test_no_field_is_lost_when_the_program_outruns_the_writer():
    traced("stream")
    expected = [{"text": "x" * (step % 701), "step": step} for step in range(20_000)]
    for phase in "Xb":
        assert [each["args"] for each in events("t.json", phase)] == expected
