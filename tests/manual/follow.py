"""Runs the manual's commands as they are written, page after page in one folder, as a reader would.

Run it in a spare clone, since the commands write files there. It exits with 1 if a command fails,
or does not print a table that the manual shows for it.
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

SOURCE_DIR = Path(__file__).resolve().parents[2]

# The README comes last, because its table of questions uses files that the other pages make.
PAGES = [
    *sorted(
        (str(page.relative_to(SOURCE_DIR)) for page in SOURCE_DIR.glob("docs/*.md")),
        key=lambda page: (page != "docs/install.md", page),
    ),
    "README.md",
]

# What the manual says of a gate that trips, and of a kill.
OTHER_STATUSES = {"--fail-above": 1, " killed$": 137}

# A capture that ends its program needs one that lives long enough, so test_nsys.py runs that.
ENDS_ITS_PROGRAM = "-c nvtx (?!.*--capture-range-end)"

# Stand-ins for the reader's own programs.
APP = """#!/bin/sh
exec "$(command -v {})"
"""
TRAINING = """import torch

for _ in range(5):
    with torch.cuda.nvtx.range("step"):
        torch.rand(1000, 1000, device="cuda").sum().item()
"""

# A block under a comment is an excerpt, or is run by a test that the comment names it for.
PIECE = re.compile(r"(?P<marked>-->\n)?^```(?P<kind>\w*)\n(?P<text>.*?)^```|^\|[^\n]*", re.M | re.S)
COMMAND = r"for .*?done$|(?:[^\n]*\\\n)*[^\n]+"


@dataclass
class Step:
    command: str
    shown: list[str] = field(default_factory=list)
    printed: str = ""
    status: int = -1

    def faults(self) -> list[str]:
        others = (s for text, s in OTHER_STATUSES.items() if re.search(text, self.command))
        failure = [] if self.status == next(others, 0) else [f"exit status {self.status}"]
        titles = [
            line.split("  ")[0]
            for before, line in zip(["", *self.shown], self.shown)
            if before in ("", "...") and re.match(r"\S.*\S  +\S", line)
        ]
        return failure + [f"no table {title!r}" for title in titles if title not in self.printed]


def steps_of(page: str, folder: Path) -> list[Step]:
    """Also saves each Python block that begins with its file's name."""
    steps = []
    for piece in PIECE.finditer((SOURCE_DIR / page).read_text(encoding="utf-8")):
        kind, text = piece["kind"], piece["text"]
        if text is None:
            spans = re.findall("`(.*?)`", piece[0])
            steps += [Step(s) for s in spans if re.search(r"\./app$|^x3d2-prof (report|diff) ", s)]
        elif kind == "python" and (name := re.match(r"# (\w+\.py)\n", text)):
            (folder / name[1]).write_text(text)
        elif kind == "sh" and not piece["marked"]:
            steps += [Step(command) for command in re.findall(COMMAND, text, re.M | re.S)]
        elif kind == "console":
            entries = re.findall(rf"^\$ ({COMMAND})\n(.*?)(?=^\$ |\Z)", text, re.M | re.S)
            steps += [Step(command, shown.splitlines()) for command, shown in entries]
    return steps


def follow(page: str, folder: Path, skip: str, env: dict[str, str]) -> list[Step]:
    """Runs the page's commands in one shell, except those that match `skip`."""
    left_out = re.compile(f"{skip}|{ENDS_ITS_PROGRAM}")
    steps = [step for step in steps_of(page, folder) if not left_out.search(step.command)]
    script = "".join(f'{step.command}\necho "@@status $?"\n' for step in steps) + "wait"
    with tempfile.TemporaryFile("w+", errors="replace") as output:
        subprocess.run(
            ["bash", "-c", script],
            cwd=folder,
            env=os.environ | {"COLUMNS": "80", "LINES": "50", "LC_ALL": "C.UTF-8"} | env,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
        )
        output.seek(0)
        results = re.findall(r"(.*?)@@status (\d+)\n", output.read(), re.S)
    for step, (printed, status) in zip(steps, results):
        step.printed, step.status = printed, int(status)
    return steps


def follow_pages(
    pages: list[str], folder: Path, app: str, skip: str, env: dict[str, str]
) -> tuple[int, list[str]]:
    """Prints each command with its output. Returns how many ran, and what went wrong."""
    (folder / "app").write_text(APP.format(app))
    (folder / "app").chmod(0o755)
    (folder / "train.py").write_text(TRAINING)
    count, faults = 0, []
    for page in pages:
        for step in follow(page, folder, skip, env):
            print(f"[{page}]\n$ {step.command}\n{step.printed}", *step.faults(), flush=True)
            count += 1
            faults += [f"{page}: {step.command}: {fault}" for fault in step.faults()]
    return count, faults


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pages", nargs="*", default=PAGES, help="such as docs/prof.md")
    parser.add_argument("--app", default="annotated_program", help="the program behind ./app")
    parser.add_argument("--skip", default="^$", help="a pattern for commands to leave out")
    arguments = parser.parse_args()
    env = {"PATH": f"{Path('build/default/bin').resolve()}:{os.environ['PATH']}"}
    count, faults = follow_pages(arguments.pages, Path(), arguments.app, arguments.skip, env)
    print(f"{count} commands, {len(faults)} faults", *faults, sep="\n")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
