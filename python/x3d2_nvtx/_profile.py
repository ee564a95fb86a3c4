"""x3d2-prof reads, checks and joins the files. This only lays its result out as a table."""

from __future__ import annotations

import json
import os
import subprocess
import tempfile
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ._install import installed

if TYPE_CHECKING:
    import pandas

# Every table has these, in this order. The profile's other figures follow.
LABELS = ["path", "rank", "name", "domain", "depth", "kind"]
FIGURES = ["count", "total_ns", "self_ns", "min_ns", "max_ns", "open"]
SOURCE = ["file", "line"]
# Packed text and lists, which do not fit a cell.
LEFT_OUT = {"domains", "histogram", "course", "launched", "categories"}
ABOUT_THE_RUN = ["command", "duration_ns", "end", "notes", "user_notes"]


class ProfileError(Exception):
    """x3d2-prof refused the files. The message is its own."""


def read_profile(*paths: str | os.PathLike[str]) -> pandas.DataFrame:
    """Returns a row for each call path and rank.

    The paths are whatever `x3d2-prof merge` takes of one job: profiles, the name that was given to
    `run -o`, live folders, or reports of Nsight Systems.
    """
    if not paths:
        raise TypeError("read_profile needs at least one path")
    try:
        import pandas
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError("read_profile needs pandas: pip install pandas") from error

    profile, doubts = _merged(paths)
    if profile.get("incomplete"):
        doubts.append(" ".join(profile["notes"]))
    if "ranks" not in profile and profile.get("world_size", 1) > 1:
        doubts.append(f"This is one of {profile['world_size']} ranks. The others are missing.")
    for doubt in doubts:
        warnings.warn(doubt, stacklevel=2)

    rows = list(_rows(profile))
    columns = dict.fromkeys([*LABELS, *FIGURES, *SOURCE, *(key for row in rows for key in row)])
    # A profile leaves out the times and counts that are zero.
    zeros = {
        key: 0 for key in columns if key in ("open", "on_main_thread") or key.startswith("gpu_")
    }
    table = pandas.DataFrame([{**zeros, **row} for row in rows], columns=list(columns))
    table = table.astype({"self_ns": "Int64", "line": "Int64"})
    table.attrs = {key: profile[key] for key in ABOUT_THE_RUN if key in profile}
    return table


def _merged(paths: tuple[str | os.PathLike[str], ...]) -> tuple[dict[str, Any], list[str]]:
    """The joined profile, and the command's warnings."""
    with tempfile.TemporaryDirectory(prefix="x3d2-nvtx-") as folder:
        output = Path(folder, "merged.json")
        result = subprocess.run(
            [installed("bin/x3d2-prof"), "merge", "-o", output, "--", *paths],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
        )
        if result.returncode != 0:
            raise ProfileError(result.stderr.strip() or f"x3d2-prof: status {result.returncode}")
        with output.open(encoding="utf-8") as file:
            if file.read(1) == "[":
                raise ProfileError("read_profile takes profiles, and these are timelines")
            file.seek(0)
            # The last line says what was merged.
            return json.load(file), result.stderr.splitlines()[:-1]


def _rows(profile: dict[str, Any]) -> Iterator[dict[str, Any]]:
    # Only the job's rows say where a range is in the source.
    whole = {(row["kind"], _labels(row)): row for row in profile["ranges"]}
    for part in profile.get("ranks") or [profile]:
        for row in part["ranges"]:
            labels = _labels(row)
            source = whole.get((row["kind"], labels), row)
            yield {
                **dict(_figures(row)),
                **{key: source.get(key) for key in SOURCE},
                "path": " > ".join(f"{name}@{of}" if of else name for name, of in labels),
                "rank": part.get("rank", 0),
                "name": labels[-1][0],
                "domain": labels[-1][1],
                "depth": len(labels) - 1,
            }


def _labels(row: dict[str, Any]) -> tuple[tuple[str, str], ...]:
    return tuple(zip(row["path"], row.get("domains") or [""] * len(row["path"])))


def _figures(row: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    for key, value in row.items():
        if isinstance(value, dict):
            for inner, figure in value.items():
                is_not_finite = figure in ("nan", "inf", "-inf")
                yield f"{key}_{inner}", float(figure) if is_not_finite else figure
        elif key not in LEFT_OUT:
            yield key, value
