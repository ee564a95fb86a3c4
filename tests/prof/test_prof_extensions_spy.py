"""The spy reads NVTX's extensions as the recorder does."""

import json

from harness import program
from spying import Spied, fields_of
from test_prof_extensions import SAMPLES
from test_prof_fields import LAYOUTS, MESSAGES


def test_the_spy_sees_every_kind_of_counter_sample():
    seen = {}
    for event in Spied(program("prof_extensions"), "counters").events:
        seen.setdefault(event.text.removeprefix("counter "), []).append(float(event.payload))
    assert seen == SAMPLES


def test_the_spy_sees_clients_that_close_with_a_payload_or_ask_first():
    assert Spied(program("prof_extensions"), "clients").lines == [
        "push all_reduce@NCCL",
        "pop all_reduce@NCCL",
        "mark enabled",
        "push in attributes",
        "pop in attributes",
    ]


def test_the_spy_reads_fields_of_every_layout():
    events = Spied(program("prof_fields"), "layouts").events
    seen = {event.text.removeprefix("mark "): dict(fields_of(event)) for event in events}
    assert json.dumps(seen) == json.dumps(LAYOUTS)


def test_the_spy_reads_messages_of_every_layout():
    assert Spied(program("prof_fields"), "messages").lines == [f"mark {name}" for name in MESSAGES]


def test_the_spy_keeps_fields_as_they_came():
    text, clashes, _ = Spied(program("prof_fields"), "awkward").events
    assert fields_of(text)[0] == ('a"\n\udcff', '"},\n</script>\\\x01\udcff')
    assert fields_of(clashes)[:4] == [("n", 1), ("n", 2), ("n (2)", 3), ("value", 4)]
    long = Spied(program("prof_fields"), "incomplete").first("mark long")
    assert fields_of(long) == [("text", "€" * 2000), ("after", 1)]


def test_the_spy_tells_the_payload_from_the_fields():
    spied = Spied(program("prof_fields"), "ranges")
    read = spied.first("push read@io")
    assert (read.payload, fields_of(read)) == ("512", [("path", "a.bin")])
    assert fields_of(spied.first("pop inner")) == fields_of(spied.first("end fetch")) == [("n", 3)]
