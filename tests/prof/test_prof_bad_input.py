"""Refusals, full disks, damaged files and hostile names."""

import json
import os
import random
import shutil
from pathlib import Path
from resource import RLIMIT_AS, RLIMIT_FSIZE

import pytest
from harness import BUILD_DIR, limit, program, run, tool
from profiling import (
    actor,
    cells,
    counts,
    events,
    kill_everything,
    load,
    prof,
    read_csv,
    record,
    running,
)


def refusal(*arguments, status=2, **options):
    lines = prof(*arguments, status=status, **options).stderr.splitlines()
    assert len(lines) == 1 and lines[0].startswith("x3d2-prof: ")
    return lines[0]


@pytest.mark.parametrize(("name", "status"), [("no-such-program", 127), ("./t.json", 126)])
def test_a_program_that_cannot_run_is_refused_and_nothing_is_touched(name, status):
    Path("t.json").write_text("old")
    flags = ["-o", "p.json", "--trace", "t.json"]
    for env in ({}, {"PMI_RANK": 0}):
        assert f"cannot run {name}" in refusal("run", *flags, "--", name, status=status, env=env)
    assert os.listdir() == ["t.json"] and Path("t.json").read_text() == "old"


@pytest.mark.parametrize("flag", ["--output", "--csv", "--trace"])
@pytest.mark.parametrize("name", ["missing/p", ".", "new/", "/proc/version/p", "x" * 300])
def test_an_unwritable_output_is_refused_before_the_run(flag, name):
    assert f"cannot write {name}" in refusal("run", flag, name, "--", "touch", "ran")
    assert os.listdir() == []


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "choose run, report, merge or diff"),
        (["run"], "name a program"),
        (["run", "--"], "name a program"),
        (["run", "--nope", "--", "true"], "--nope"),
        (["run", "-o", "", "--", "true"], "is empty"),
        (["run", "-o", "a", "--csv", "./a", "--", "true"], "same name"),
        (["run", "--live-dir", "/proc/version/x", "--", "true"], "cannot make live files in"),
        (["report", "absent.json"], "absent.json: No such file"),
        (["report", "."], "Is a directory"),
        (["diff", "a"], "NEW"),
    ],
)
def test_bad_usage_gets_one_line(arguments, cause):
    assert cause in refusal(*arguments)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["run", "--trace", "./bind.sh", "./app"], "./bind.sh is a program"),
        (["run", "--csv", "plain.sh", "./app"], "plain.sh is a program"),
        (["run", "-o", "app", "--", "./app"], "app is a program"),
        (["run", "-o", "link", "--", "./app"], "link is a program"),
        (["run", "-o", "case.json", "--", "./app", "./case.json"], "is part of the command"),
        *(
            (["run", "-o", "case.json", "--", "./app", word], "is part of the command")
            for word in ("--in=case.json", "-icase.json", "a,case.json", "app <./case.json; true")
        ),
        (["report", "--csv", "app", "case.json"], "app is a program"),
        (["merge", "-o", "bind.sh", "case.json"], "bind.sh is a program"),
    ],
)
def test_an_output_that_would_replace_a_program_or_its_input_is_refused(arguments, cause):
    shutil.copy(tool("true"), "app")
    Path("link").symlink_to("app")
    Path("bind.sh").write_text('#!/bin/sh\nexec "$@"\n')
    Path("plain.sh").write_text('exec "$@"\n')
    Path("plain.sh").chmod(0o755)
    Path("case.json").write_text('{"cells": 64}')
    before = {file: file.read_bytes() for file in Path().iterdir()}
    assert cause in refusal(*arguments)
    assert {file: file.read_bytes() for file in Path().iterdir()} == before


def test_an_output_is_refused_for_the_standard_input_but_not_for_a_like_name():
    Path("in.dat").write_text("1 2 3")
    with open("in.dat") as data:
        assert (
            "part of the command" in prof("run", "-o", "in.dat", "cat", stdin=data, status=2).stderr
        )
    prof("run", "-o", "in.dat", "--", "true", "--input=main.dat", "in.dat.old")
    assert load("in.dat")["version"] == 1


def test_an_earlier_output_is_replaced_even_if_it_is_marked_executable():
    for name in ("first", "second"):
        prof("run", "-o", "out", *actor(f"push {name} pop"))
        Path("out").chmod(0o755)
    assert counts(load("out")) == {"second": 1}


def test_a_profile_too_large_for_the_memory_is_named():
    record(actor("push a pop"))
    rows = ",".join(f'{{"kind":"mark","count":1,"path":["{n}"]}}' for n in range(400_000))
    Path("big.json").write_text(Path("p.json").read_text().replace('"marks":[', '"marks":[' + rows))
    small = {"preexec_fn": limit(RLIMIT_AS, 100 << 20)}
    for arguments in (["report"], ["diff", "p.json"], ["merge", "-o", "out", "p.json"]):
        result = prof(*arguments, "big.json", status=2, **small)
        assert "not enough memory for" in result.stderr and "big.json" in result.stderr
    assert cells(prof("report", "p.json", **small).stdout, "a")[0] == "1"


def test_with_no_range_the_likely_causes_are_given():
    _, summary = record(["true"])
    for cause in ("built without X3D2_NVTX", "switched off", "filtered"):
        assert cause in summary


def test_a_profile_that_does_not_fit_leaves_the_old_one_and_the_live_files():
    Path("p.json").write_text("old")
    deep = actor("repeat 100 { push ? } repeat 100 { pop }", "x" * 100)
    result = prof(
        "run", "-o", "p.json", "--", *deep, status=2, preexec_fn=limit(RLIMIT_FSIZE, 300_000)
    )
    assert "cannot write p.json: File too large" in result.stderr and "Median" in result.stderr
    assert Path("p.json").read_text() == "old"
    assert sorted(os.listdir()) == ["p.json", "p.json.live"]
    assert "exit status 0" in prof("report", "p.json.live").stdout


@pytest.mark.parametrize("room", [10_000, 200_000])
@pytest.mark.parametrize("flags", [[], ["--trace", "t.json"]])
def test_live_files_that_cannot_grow_do_not_harm_the_program(room, flags):
    script = actor("repeat 5000 { push n# start s end pop } thread { push t pop pop } ready")
    result = prof("run", *flags, "--", *script, status=2, preexec_fn=limit(RLIMIT_FSIZE, room))
    assert result.stdout == "ready\n"
    assert "The profile is incomplete" in result.stderr and "File too large" in result.stderr


@pytest.mark.parametrize("flag", ["--output", "--csv", "--trace"])
def test_a_full_device_is_reported_and_the_summary_still_comes(flag):
    script = actor("repeat 100000 { push r pop }")
    summary = prof("run", flag, "/dev/full", "--", *script, status=2).stderr
    assert "cannot write /dev/full: No space left on device" in summary and "100,000" in summary


def test_an_output_may_be_a_stream_or_a_link():
    assert counts(json.loads(prof("run", "-o", "/dev/stdout", *actor("push a pop")).stdout)) == {
        "a": 1
    }
    Path("real").touch(0o640)
    Path("p.json").symlink_to("real")
    record(actor("push a pop"))
    assert Path("p.json").is_symlink() and counts(load("real")) == {"a": 1}
    assert Path("real").stat().st_mode & 0o777 == 0o640
    assert "would overwrite the profile" in refusal("report", "p.json", "--csv", "real")
    shutil.copy("real", "other.json")
    assert "would overwrite the profile" in refusal("report", "--csv", "other.json", "p.json")


def test_standard_output_as_an_output_keeps_its_place_in_a_log():
    record(actor("push a pop"))
    run("sh", "-c", '"$0" report p.json --csv /dev/stdout >log', program("x3d2-prof"))
    log = Path("log").read_text()
    assert log.startswith("Time (%),") and log.endswith(prof("report", "p.json").stdout)
    assert "Median" in log


def test_a_named_pipe_gets_the_whole_output_and_the_wait_for_its_reader_can_be_ended():
    os.mkfifo("pipe")
    command = [program("x3d2-prof"), "run", "--trace", "pipe", "--", *actor("push a pop")]
    run("timeout", "-k", "10", "0.2", *command, status=124)
    piped = run("sh", "-c", '"$@" & cat pipe; wait', "sh", *command).stdout
    assert [event["name"] for event in json.loads(piped) if event["ph"] == "X"] == ["a"]


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda text: text[: len(text) // 2], "damaged"),
        (lambda text: "", "damaged"),
        (lambda text: "[" * 100_000 + "]" * 100_000, "not a profile"),
        (lambda text: '{"version": ' + "[" * 100_000 + "]" * 100_000 + "}", "not a profile"),
        (lambda text: '{"traceEvents": []}', "not a profile"),
        (lambda text: text.replace('"version":1', '"version":2'), "version 2, from a newer"),
        (lambda text: text.replace('"count":1', '"count":-1'), "damaged"),
        (lambda text: text.replace('"path":["a"]', '"path":[]'), "damaged"),
        (lambda text: text.replace('"histogram":"', '"histogram":"9999'), "damaged"),
        (lambda text: text.replace('"total_ns"', '"other"'), "total_ns"),
    ],
)
def test_a_damaged_or_newer_profile_is_named(damage, cause):
    record(actor("push a pop"))
    Path("bad.json").write_text(damage(Path("p.json").read_text()))
    for arguments in (["report", "bad.json"], ["diff", "p.json", "bad.json"]):
        message = refusal(*arguments)
        assert "bad.json" in message and cause in message


def test_damaged_live_files_never_crash_the_reader():
    with running(
        actor("start s domain d repeat 9 { push n# } thread { pop } ready hang")
    ) as process:
        kill_everything(process)
    file = next(Path("p.json.live").glob("process-*"))
    whole = file.read_bytes()
    in_use = [place for place, byte in enumerate(whole) if byte]
    chance, statuses = random.Random(1), set()
    for _ in range(150):
        damaged = bytearray(whole)
        for place in chance.sample(in_use, 2):
            damaged[place + chance.randrange(4)] = chance.randrange(256)
        file.write_bytes(damaged)
        statuses.add(prof("report", "p.json", status=None, timeout=20).returncode)
    assert statuses == {0, 2}
    file.write_bytes(whole[:5000])
    assert f"{file}: it is damaged" in refusal("report", "p.json")
    file.write_bytes(whole[:8] + b"\x63" + whole[9:])
    assert "version 99" in refusal("report", "p.json")


def test_names_stay_text_everywhere():
    names = ['a,"b"\nc', "\x1b[2J\x07\r\x9b\u202e", "back\\slash", "é😀"]
    raw = os.fsdecode(b"bad\xff")
    script = "name ? " + "push ? " * 5 + "mark ? " + "domain ? push x " * 5
    domains = ["=cmd()", "+1", "-1", "@SUM(1)", " =1"]
    command = actor(script, names[1], *names, raw, names[1], *domains)
    profile, summary = record(command, "--csv", "p.csv", "--trace", "t.json")

    assert profile["open"][0]["path"][:5] == [*names, "bad\ufffd"]
    assert {event["name"] for event in events("t.json", "X")} == {*names, "bad\ufffd", "x"}
    expected = {f":{name}" for name in [*names, "bad\ufffd"]} | {f"'{d}:x" for d in domains}
    assert set(read_csv("p.csv")) == expected
    for text in (summary, prof("diff", "p.json", "p.json").stdout):
        assert text.replace("\n", "").isprintable() and "\\x1b[2J" in text and "é😀" in text


def test_the_recorder_alone_says_how_to_use_it_and_lets_the_program_run():
    recorder = next(BUILD_DIR.glob("lib*/**/libx3d2-prof-recorder.so"))
    result = run(*actor("push a pop ready"), env={"NVTX_INJECTION64_PATH": recorder})
    assert result.stdout == "ready\n" and "x3d2-prof run" in result.stderr
    exported = run(tool("nm"), "-D", "--defined-only", "-j", recorder).stdout.split()
    assert {name for name in exported if not name.startswith("InitializeInjection")} == {
        "x3d2_nvtx_tool_register_v1",
        "x3d2_nvtx_tool_site_v1",
        *("x3d2_prof_mpi_enter", "x3d2_prof_mpi_leave"),
        # For --sample, which preloads it.
        *("pthread_create", "thrd_create", "dlclose", "sigprocmask", "pthread_sigmask"),
        *("sigaction", "sigaltstack", "signal", "__sysv_signal", "sysv_signal", "sigset"),
    }


def test_the_command_finds_its_recorder_after_a_move():
    recorder = next(BUILD_DIR.glob("lib*/**/libx3d2-prof-recorder.so"))
    moved = Path("a b") / recorder.relative_to(BUILD_DIR)
    for folder in (moved.parent, Path("a b/bin")):
        folder.mkdir(parents=True)
    Path("link").symlink_to(shutil.copy(program("x3d2-prof"), "a b/bin"))
    assert "the recorder is missing" in run("./link", "run", "true", status=2).stderr
    shutil.copy(recorder, moved)
    assert "\nmoved " in run("./link", "run", *actor("push moved pop")).stderr
