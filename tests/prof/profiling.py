"""Runs x3d2-prof on the test programs, and reads what it wrote."""

import contextlib
import csv
import json
import os
import re
import signal
import subprocess
import time
from pathlib import Path

from harness import program, run

MS = 1_000_000


def actor(script, *words):
    """The command that acts out `script`. Each `?` in it stands for the next of `words`."""
    remaining = iter(words)
    return [program("prof_actor"), *(next(remaining) if w == "?" else w for w in script.split())]


def prof(*arguments, **options):
    return run(program("x3d2-prof"), *arguments, **options)


def load(path):
    return json.loads(Path(path).read_text(encoding="utf-8"))


def record(command, *flags, **options):
    """Profiles `command` into p.json. Returns the profile and the summary."""
    summary = prof("run", "--output", "p.json", *flags, "--", *command, **options).stderr
    return load("p.json"), summary


def path_of(row):
    domains = row.get("domains", [""] * len(row["path"]))
    steps = zip(row["path"], domains, strict=True)
    return " > ".join(name + (domain and f"@{domain}") for name, domain in steps)


def rows(profile, section="ranges"):
    return {path_of(row): row for row in profile[section]}


def counts(profile, section="ranges"):
    return {path: row["count"] for path, row in rows(profile, section).items()}


def read_csv(path):
    with open(path, newline="", encoding="utf-8") as file:
        return {row["Range"]: row for row in csv.DictReader(file)}


def reported(*inputs):
    """What `report` makes of stored profiles or live files: the CSV's rows, and the summary."""
    summary = prof("report", *inputs, "--csv", "reported.csv").stdout
    return read_csv("reported.csv"), summary


def cells(summary, name):
    """The cells of the first table row that `name` heads."""
    table = (re.split(r"\s{2,}", line.strip()) for line in summary.splitlines())
    return next(row for row in table if row[0] == name)[1:]


def events(path, phase=None):
    return [event for event in load(path) if phase in (None, event["ph"])]


def wait_until(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.01)


@contextlib.contextmanager
def started(*command, env=None):
    """Starts a command in a process group of its own, and waits until it prints `ready`."""
    with subprocess.Popen(
        [str(word) for word in command],
        env={**os.environ, **(env or {})},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        try:
            assert process.stdout.readline() == "ready\n"
            yield process
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


def running(command, *flags, **options):
    return started(program("x3d2-prof"), "run", "-o", "p.json", *flags, "--", *command, **options)


def kill_everything(process, output="p.json"):
    os.killpg(process.pid, signal.SIGKILL)
    process.wait()
    wait_until(lambda: "still running" not in prof("report", output).stdout)


def stored(path, ranges, **fields):
    """Writes a profile by hand, from paths such as "a > b" and their times in milliseconds."""
    profile = {"version": 1, "command": ["app"], "duration_ns": 1000 * MS}
    profile["end"] = {"how": "exited", "status": 0}
    profile["ranges"] = [
        {"path": name.split(" > "), "kind": "push_pop", "count": 1}
        | dict.fromkeys(("total_ns", "self_ns", "min_ns", "max_ns"), round(milliseconds * MS))
        for name, milliseconds in ranges.items()
    ]
    Path(path).write_text(json.dumps(profile | fields))
    return path
