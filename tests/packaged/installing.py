"""Python environments as a new user has them: away from the checkout, and with no compiler."""

import csv
import re
import subprocess
import sys
from pathlib import Path

from consuming import from_manual
from harness import SOURCE_DIR, run

PACKAGES_DIR = SOURCE_DIR / "build/packages"
QUICKSTART_COUNTS = {":solve": "1", ":step": "10", "io:write": "10"}


def manual(marker):
    return from_manual("docs/install.md", re.escape(marker))


def wheel():
    (path,) = PACKAGES_DIR.glob("dist/*.whl")
    return path


def release():
    header = (SOURCE_DIR / "include/x3d2/nvtx/version.h").read_text()
    number = int(re.search(r"X3D2_NVTX_VERSION (\d+)", header)[1])
    return f"{number // 10000}.{number // 100 % 100}.{number % 100}"


class Environment:
    def __init__(self, prefix, *requirements):
        self.prefix, self.python = prefix, prefix / "bin/python"
        run(sys.executable, "-m", "venv", prefix)
        if requirements:
            run(self.python, "-m", "pip", "install", *requirements)

    def run(self, *command, env=None, status=0, **options):
        """With no variable set but these."""
        variables = {"PATH": self.prefix / "bin", "HOME": Path.cwd(), **(env or {})}
        words = [f"{name}={value}" for name, value in variables.items()]
        return run("/usr/bin/env", "-i", *words, *command, status=status, **options)

    def follow(self, marker, **options):
        return self.run("/bin/sh", "-ec", manual(marker), stdin=subprocess.DEVNULL, **options)


def counts(profiler, program):
    """Maps `domain:name` to its number of calls."""
    run(profiler, "run", "--csv", "counts.csv", "--", program)
    with open("counts.csv") as table:
        return {row["Range"]: row["Instances"] for row in csv.DictReader(table)}
