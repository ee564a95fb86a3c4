"""The timeline, by the rules of Perfetto's reader."""

import collections
import json
import os
import signal
from pathlib import Path

from profiling import actor, counts, events, kill_everything, load, record, running, wait_until


def track_names():
    named = (event for event in events("t.json", "M") if event["name"] == "thread_name")
    return {event["tid"]: event["args"]["name"] for event in named}


def test_threads_and_domains_get_tracks_of_their_own():
    script = (
        "name boss push a domain io push b domain - pop domain io pop thread { name w push c pop }"
    )
    record(actor(script), "--trace", "t.json")
    tracks = {event["name"]: track_names()[event["tid"]] for event in events("t.json", "X")}
    assert tracks["a"] == "boss"
    assert (tracks["b"].split()[::2], tracks["c"].split()[::2]) == (["boss", "@io"], ["w", "@io"])
    assert events("t.json")[0]["ph"] == "M"


def test_no_event_is_lost_when_threads_and_processes_outrun_the_writer():
    work = "repeat 100000 { push r pop }"
    record(actor(f"threads 2 {{ {work} }} fork {{ {work} }}"), "--trace", "t.json")
    per_track = collections.Counter((event["pid"], event["tid"]) for event in events("t.json", "X"))
    assert list(per_track.values()) == [100_000] * 3


def test_start_end_ranges_marks_and_values():
    script = "start a start a end end payload 2.5 mark m payload inf mark m"
    record(actor(script), "--trace", "t.json")
    begun, ended = ({e["id2"]["local"] for e in events("t.json", phase)} for phase in "be")
    assert begun == ended and len(begun) == 2
    assert [event["args"]["value"] for event in events("t.json", "i")] == [2.5, "inf"]
    assert [event["args"]["value"] for event in events("t.json", "C")] == [2.5]


def test_a_killed_program_leaves_a_whole_timeline_with_its_open_ranges():
    record(actor("push open repeat 50 { push r pop } raise 9"), "--trace", "t.json", status=137)
    *finished, last = events("t.json", "X")
    assert len(finished) == 50 and (last["name"], last["args"]) == ("open", {"open": True})


def test_the_timeline_is_streamed_and_loads_when_cut_short():
    with running(actor("repeat 50 { push r pop } ready hang"), "--trace", "t.json") as process:
        wait_until(
            lambda: Path("t.json").exists() and Path("t.json").read_text().count('"X"') == 50
        )
        kill_everything(process)
    first, *others = Path("t.json").read_text().splitlines()
    assert first.startswith("[")
    assert [json.loads(line.rstrip(","))["ph"] for line in others].count("X") == 50


def test_a_stalled_command_holds_the_program_only_briefly_and_says_so():
    script = f"count_signals {signal.SIGUSR1:d} repeat 100000 {{ push r pop }} ready"
    with running(actor(script), "--trace", "t.json") as process:
        os.kill(process.pid, signal.SIGSTOP)
        os.killpg(process.pid, signal.SIGUSR1)
        assert [process.stdout.readline() for _ in range(2)] == ["1\n", "ready\n"]
        os.kill(process.pid, signal.SIGCONT)
        summary = process.communicate()[1]
    assert counts(load("p.json")) == {"r": 100_000}
    assert f"stalled: {100_000 - len(events('t.json', 'X')):,}." in summary
