"""Runs a program under the spy, and reads what it saw."""

import os
import tempfile
from collections import namedtuple
from pathlib import Path

from harness import BUILD_DIR, run

Event = namedtuple(
    "Event", "text thread color category payload file line unit category_name thread_name fields"
)


def library(name):
    return next(BUILD_DIR.glob(f"lib*/lib{name}.so"))


def fields_of(event):
    """The event's fields, as pairs of a name and a value."""

    def text(digits):
        return bytes.fromhex(digits).decode(errors="surrogateescape")

    triples = (each.split(":") for each in event.fields.split())
    return [(text(name), (int, int, float, text)[int(of)](value)) for name, of, value in triples]


class Spied:
    def __init__(self, *command, env=None):
        with tempfile.TemporaryDirectory() as folder:
            transcript = Path(folder) / "transcript"
            preload = {"LD_PRELOAD": library("transcriber"), "TRANSCRIPT": transcript}
            if "QEMU_LD_PREFIX" in os.environ:  # into the emulated program, not the emulator
                preload["QEMU_SET_ENV"] = f"LD_PRELOAD={preload.pop('LD_PRELOAD')}"
            preload["ASAN_OPTIONS"] = "verify_asan_link_order=0"
            result = run(*command, env={**preload, **(env or {})})
            self.events = [Event(*line.split("\t")) for line in transcript.read_text().splitlines()]
        self.stdout, self.stderr = result.stdout, result.stderr
        # With headers older than CUDA 13, a counter arrives as a mark.
        self.lines = [event.text.replace("counter ", "mark ", 1) for event in self.events]

    def first(self, text):
        return self.events[self.lines.index(text)]

    def outline(self, domain):
        """The domain's ranges as `outer { inner { } }`, with every mark as `!`."""
        words = []
        for line in self.lines:
            verb, _, name = line.partition(" ")
            if verb == "mark":
                words.append("!")
            elif name.endswith(f"@{domain}"):
                words.append("}" if verb == "pop" else name.rpartition("@")[0] + " {")
        return " ".join(words)
