"""Takes commands from the manual, so that tests run them as they are written."""

import os
import re

from harness import BUILD_DIR, MPI_SETTINGS, SOURCE_DIR, run

SHELL_SETTINGS = MPI_SETTINGS | {"PATH": f"{BUILD_DIR / 'bin'}:{os.environ['PATH']}"}


def shell(line, status=0):
    return run("sh", "-c", line, env=SHELL_SETTINGS, status=status).stdout


def section(page, heading):
    text = (SOURCE_DIR / "docs" / page).read_text(encoding="utf-8")
    return re.search(rf"^## {re.escape(heading)}\n(.*?)(?=^## |\Z)", text, re.M | re.S)[1]


def commands(page, heading):
    """The lines after a `$` prompt."""
    found = re.findall(r"^\$ (.*)$", section(page, heading), re.M)
    assert found
    return found


def inline_commands(page, heading):
    """The x3d2-prof commands in the running text."""
    return re.findall(r"`(x3d2-prof [^`]+)`", section(page, heading))
