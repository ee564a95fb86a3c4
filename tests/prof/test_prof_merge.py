"""`x3d2-prof merge`, and jobs whose launcher runs under x3d2-prof."""

import json
import os
import shlex
import time
from pathlib import Path

import pytest
from profiling import MS, actor, cells, counts, events, load, prof, record, reported, rows, stored

FILES = [f"p.{rank}.json" for rank in range(3)]


def as_rank(rank):
    return {"PMI_RANK": rank, "PMI_SIZE": 3, "PMI_JOBID": 1}


def record_ranks(*flags):
    for rank in range(3):
        script = f"repeat {10 * (rank + 1)} {{ push step push own{rank} pop pop }} mark m push left"
        prof("run", "-o", "p.json", *flags, *actor(script + " domain d pop"), env=as_rank(rank))


def test_a_merged_job_reports_as_its_ranks_do_and_keeps_each_ranks_figures():
    record_ranks("--note", "grid=64")
    assert "merged 3 ranks into job.json" in prof("merge", *FILES, "-o", "job.json").stderr
    assert reported("job.json") == reported(*FILES)
    assert prof("report", "--flat", "job.json").stdout == prof("report", "--flat", *FILES).stdout
    job = load("job.json")
    assert (job["version"], job["world_size"], job["user_notes"]) == (1, 3, {"grid": "64"})
    assert counts(job)["step"] == 60 and "rank" not in job
    assert [row["rank"] for row in job["open"]] == [0, 1, 2]
    for rank, file in zip(job["ranks"], FILES, strict=True):
        for key in ("count", "total_ns", "self_ns", "min_ns", "max_ns"):
            kept, own = ({p: row[key] for p, row in rows(x).items()} for x in (rank, load(file)))
            assert kept == own and len(kept) == 3


def test_an_older_profile_does_not_hide_a_job_of_the_same_name_in_silence():
    prof("run", "-o", "p.json", *actor("push serial pop"))
    record_ranks()
    result = prof("report", "p.json")
    assert "serial" in result.stdout and "p.json is older than the ranks' files" in result.stderr
    assert "give p.*.json" in result.stderr and "(3 ranks" in prof("report", "p.*.json").stdout
    prof("run", "-o", "p.json", *actor("push serial pop"))
    assert prof("report", "p.json").stderr == ""


@pytest.mark.parametrize("ranks", [1, 2])
def test_files_that_a_smaller_job_left_in_place_are_left_out(ranks):
    for size, name in ((4, "earlier"), (ranks, "later")):
        for rank in range(size):
            launcher = {"PMI_RANK": rank, "PMI_SIZE": size}
            prof("run", "-o", "p.json", *actor(f"push {name} pop"), env=launcher)
    for arguments in (
        ["report", "p.json"],
        ["diff", "p.json", "p.json"],
        ["merge", "p.json", "-o", "job.json"],
    ):
        result = prof(*arguments)
        assert f"left out p.{ranks}.json and {3 - ranks} other file" in result.stderr
        assert "earlier" not in result.stdout and "Warning" not in result.stdout
    assert counts(load("job.json")) == {"later": ranks}


def test_merging_in_steps_gives_the_same_job():
    record_ranks()
    prof("merge", *FILES, "-o", "job.json")
    assert "missing ranks: 0." in prof("merge", *FILES[1:], "-o", "part.json").stderr
    prof("merge", FILES[0], "part.json", "-o", "steps.json")
    assert prof("report", "steps.json").stdout == prof("report", "job.json").stdout != ""


def test_merge_refuses_what_is_not_one_job_and_overwrites_no_rank():
    record_ranks("--trace", "t.json")
    before = Path(FILES[0]).read_text()
    stored("again.json", {"a": 1}, rank=1, world_size=3, job="1")
    stored("other.json", {"a": 1}, rank=2, world_size=3, job="7")
    Path("bad.json").write_text("{")
    for arguments, cause in (
        (["-o", *FILES], "would overwrite the profile p.0.json"),
        ([*FILES, "again.json", "-o", "out"], "more than one profile for rank 1"),
        ([*FILES[:2], "other.json", "-o", "out"], "2 different jobs"),
        ([*FILES, "bad.json", "-o", "out"], "nothing is merged"),
        (["t.0.json", "p.1.json", "-o", "out"], "p.1.json is not a timeline"),
        (["-o", "t.0.json", "t.1.json", "t.2.json"], "would overwrite the timeline"),
    ):
        assert cause in prof("merge", *arguments, status=2).stderr
    assert not Path("out").exists() and Path(FILES[0]).read_text() == before
    assert "is a timeline" in prof("report", "t.0.json", status=2).stderr
    for _ in range(2):  # What merge wrote, it may write again.
        prof("merge", *FILES, "-o", "job.json")
        prof("merge", "t.0.json", "t.1.json", "-o", "all.json")


def traced_rank(rank, script):
    """Returns the times of day between which the run lies, in microseconds."""
    begin = time.time_ns() / 1000
    prof("run", "--trace", "t.json", *actor(script), env=as_rank(rank))
    return begin, time.time_ns() / 1000


def test_timelines_are_joined_on_one_clock_and_labelled_by_rank():
    first = traced_rank(0, "push early push inner pop pop")
    time.sleep(0.5)
    second = traced_rank(1, "push late sleep 20 pop start s end")
    prof("merge", "t.1.json", "t.0.json", "--output", "all.json")

    metadata = events("all.json", "M")
    names = {e["pid"]: e["args"]["name"] for e in metadata if e["name"] == "process_name"}
    [origin] = (int(e["args"]["unix_ns"]) / 1000 for e in metadata if e["name"] == "x3d2_clock")
    slices = {event["name"]: event for event in events("all.json", "X")}
    early, inner, late = slices["early"], slices["inner"], slices["late"]
    assert [names[each["pid"]] for each in (early, late)] == [
        f"rank {n}: prof_actor" for n in (0, 1)
    ]
    assert (
        first[0] < origin + early["ts"] < first[1] and second[0] < origin + late["ts"] < second[1]
    )
    assert early["ts"] <= inner["ts"] and inner["ts"] + inner["dur"] <= early["ts"] + early["dur"]
    assert late["dur"] == pytest.approx(events("t.1.json", "X")[0]["dur"], rel=1e-3)
    assert len(events("all.json", "b")) == len(events("all.json", "e")) == 1


def test_a_timeline_that_was_cut_short_merges_and_equal_process_ids_stay_apart():
    traced_rank(0, "repeat 9 { push r pop }")
    text = Path("t.0.json").read_text()
    Path("cut.json").write_text(text[: text.rindex('"X"')])
    prof("merge", "t.0.json", "cut.json", "-o", "all.json")
    processes = [event["pid"] for event in events("all.json", "X")]
    assert [processes.count(each) for each in dict.fromkeys(processes)] == [9, 8]

    Path("bad.json").write_text(text.replace('"X"', "X", 1))
    assert "is damaged" in prof("merge", "bad.json", "-o", "out", status=2).stderr
    Path("old.json").write_text(text.replace("x3d2_clock", "other"))
    assert "when it began" in prof("merge", "old.json", "-o", "out", status=2).stderr


@pytest.mark.parametrize("layout", [{"indent": 2}, {"indent": "\t", "sort_keys": True}, {}])
def test_a_timeline_that_was_indented_anew_merges_alike(layout):
    traced_rank(0, "repeat 9 { push r pop }")
    prof("merge", "t.0.json", "-o", "plain.json")
    text = json.dumps(load("t.0.json"), **layout)
    Path("indented.json").write_text(text)
    prof("merge", "indented.json", "-o", "all.json")
    assert load("all.json") == load("plain.json")
    assert "is a timeline" in prof("report", "indented.json", status=2).stderr

    Path("cut.json").write_text(text[: text.rindex('"X"')])
    prof("merge", "cut.json", "-o", "all.json")
    assert len(events("all.json", "X")) == 8
    Path("bad.json").write_text(text.replace('"X"', "X", 1))
    assert "is damaged" in prof("merge", "bad.json", "-o", "out", status=2).stderr


def test_a_clock_that_ran_fast_is_corrected():
    traced_rank(0, "push r pop")
    first = Path("t.0.json").read_text().splitlines()[0]
    readings = [(0, 10**18), (100_010_000, 10**18 + 100_000 * MS)]
    lines = [
        {"ph": "M", "name": "x3d2_clock", "pid": 0, "ts": own, "args": {"unix_ns": str(day)}}
        for own, day in readings
    ] + [{"ph": "X", "name": "r", "pid": 1, "tid": 1, "ts": 50_005_000, "dur": 10_001}]
    Path("fast.json").write_text(first + "\n" + ",\n".join(map(json.dumps, lines)))
    prof("merge", "fast.json", "-o", "all.json")
    assert [(e["ts"], e["dur"]) for e in events("all.json", "X")] == [(50_000_000, 10_000)]


def launched(variables, ranks, script):
    """A stand-in for a launcher. `#` in `variables` is the rank, and `$r` in the script."""
    line = shlex.join(map(str, actor(script))).replace("'$r'", "$r")
    loop = f"for r in {ranks}; do {variables.replace('#', '$r')} {line}; done"
    return ["sh", "-c", f"{shlex.join(map(str, actor('push prepare pop')))}; {loop}"]


TORCHRUN = "RANK=# LOCAL_RANK=0 WORLD_SIZE=4 TORCHELASTIC_RUN_ID=none"


@pytest.mark.parametrize("variables", [TORCHRUN, "PMI_RANK=# PMI_SIZE=4"])
def test_each_process_has_its_own_rank(variables):
    command = launched(variables, "3 1 2 0 3", "repeat $r { push step pop } mark m")
    profile, summary = record(command, "--trace", "t.json")
    assert counts(profile) == {"prepare": 1, "step": 9}
    assert [(rank["rank"], counts(rank).get("step")) for rank in profile["ranks"]] == [
        (0, None),
        (1, 1),
        (2, 2),
        (3, 6),
    ]
    assert "(4 ranks, " in summary and cells(summary, "step")[0] == "3" and "Warning" not in summary
    names = {e["args"]["name"] for e in events("t.json", "M") if e["name"] == "process_name"}
    assert names == {"sh", *(f"rank {rank}: sh" for rank in range(4))}


def test_one_launcher_on_each_node_of_a_slurm_step_makes_one_job():
    for node, ranks in enumerate(["0 1", "2 3"]):
        step = {"SLURM_JOB_ID": 41, "SLURM_STEP_ID": 0, "SLURM_PROCID": node, "SLURM_NTASKS": 2}
        prof("run", "-o", "p.json", *launched(TORCHRUN, ranks, "push step pop"), env=step)
    assert sorted(os.listdir()) == FILES[:2]
    text = prof("report", *FILES[:2]).stdout
    assert "(4 ranks, " in text and cells(text, "step")[0] == "4" and "Warning" not in text


def test_notes_and_the_command_are_stored_and_shown():
    notes = ["--note", "commit=5e1f", "--note", " flags = -O3 -DN=2 ", "--note=empty="]
    profile, summary = record(actor("push a pop"), *notes)
    assert profile["user_notes"] == {"commit": "5e1f", "flags": "-O3 -DN=2", "empty": ""}
    for text in (summary, prof("report", "p.json").stdout, prof("diff", "p.json", "p.json").stdout):
        assert "commit=5e1f, empty=, flags=-O3 -DN=2" in text and "prof_actor push a pop" in text
    for bad in ("commit", "=5e1f"):
        assert "is not KEY=VALUE" in prof("run", "--note", bad, "true", status=2).stderr
