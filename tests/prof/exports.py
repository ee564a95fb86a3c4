"""The stored exports of Nsight Systems, which test the GPU's rules where there is no GPU.

To store one, profile a program of programs/ with `nsys profile -t cuda,nvtx`, export the report,
and give this script the SQLite file. Only its events are kept: no path, host or environment.
"""

import contextlib
import lzma
import sqlite3
import sys
from pathlib import Path

FOLDER = Path(__file__).parent / "data/exports"

# The tables to keep, each with its columns that refer to StringIds.
KEPT = {
    "ANALYSIS_DETAILS": [],
    "CUDA_GPU_MEMORY_USAGE_EVENTS": [],
    "CUPTI_ACTIVITY_KIND_GRAPH_TRACE": [],
    "CUPTI_ACTIVITY_KIND_KERNEL": ["demangledName", "shortName", "mangledName"],
    "CUPTI_ACTIVITY_KIND_MEMCPY": [],
    "CUPTI_ACTIVITY_KIND_MEMSET": [],
    "CUPTI_ACTIVITY_KIND_RUNTIME": ["nameId"],
    "CUPTI_ACTIVITY_KIND_SYNCHRONIZATION": [],
    "META_DATA_EXPORT": [],
    "NVTX_EVENTS": ["textId"],
    "StringIds": [],
}


def unpacked(name: str, to: str = "") -> Path:
    path = Path(to or f"{name}.sqlite")
    path.write_bytes(lzma.decompress((FOLDER / f"{name}.sqlite.xz").read_bytes()))
    return path


def execute(path: Path, script: str) -> None:
    with contextlib.closing(sqlite3.connect(path)) as database:
        database.executescript(script)


def store(export: Path) -> None:
    with contextlib.closing(sqlite3.connect(":memory:", isolation_level=None)) as copy:
        copy.deserialize(export.read_bytes())
        tables = {
            row[0] for row in copy.execute("SELECT name FROM sqlite_master WHERE type = 'table'")
        }
        for table in tables - KEPT.keys():
            copy.execute(f"DROP TABLE {table}")
        used = " UNION ".join(
            f"SELECT {column} FROM {table} WHERE {column} NOT NULL"
            for table in tables & KEPT.keys()
            for column in KEPT[table]
        )
        copy.execute(f"DELETE FROM StringIds WHERE id NOT IN ({used})")
        copy.execute("DELETE FROM META_DATA_EXPORT WHERE name NOT LIKE '%VERSION%'")
        copy.execute("VACUUM")
        packed = lzma.compress(copy.serialize(), preset=9 | lzma.PRESET_EXTREME)
    (FOLDER / f"{export.name}.xz").write_bytes(packed)


if __name__ == "__main__":
    for argument in sys.argv[1:]:
        store(Path(argument))
