"""Named fields in the real Nsight Systems, and in the timeline of x3d2-prof."""

import json
import os
import sqlite3

import pytest
from harness import nsys_profile, program, run, tool

READS = [
    {"path": "/data/u.bin", "offset": 0, "bytes": 4096},
    {"path": "/data/u.bin", "offset": 4096, "bytes": 512},
    {"path": 'C:\\"caf\u00e9" </script>\n', "offset": 2, "bytes": 1},
]
OTHERS = [("copy", {"from": "a", "to": "", "id": "7"}), ("done", {"share": 0.5, "status": -1})]


@pytest.fixture(autouse=True)
def payload_extension():
    if not os.path.exists(f"{os.environ['NVTX3_INCLUDE_DIR']}/nvtx3/nvToolsExtPayload.h"):
        pytest.skip("these NVTX headers have no payload extension")


def test_nsight_systems_shows_names_and_values(tmp_path):
    nsys_profile(tmp_path / "report", program("file_reads"))
    options = ["-t", "sqlite", "--include-json", "true"]
    run(tool("nsys"), "export", *options, "report.nsys-rep", cwd=tmp_path)
    rows = sqlite3.connect(tmp_path / "report.sqlite").execute(
        "SELECT value, jsonText FROM NVTX_EVENTS JOIN StringIds ON textId = id ORDER BY start"
    )
    seen = [(name, json.loads(text or "{}")) for name, text in rows]
    # Its JSON export drops the quotes around any text that looks like a number.
    seen[4][1]["id"] = str(seen[4][1]["id"])
    assert seen == [("main", {}), *(("file::read", read) for read in READS), *OTHERS]


def test_x3d2_prof_puts_them_into_the_timeline_and_still_counts_the_bytes(tmp_path):
    outputs = ["-o", "run.json", "--trace", "timeline.json"]
    run(program("x3d2-prof"), "run", *outputs, "--", program("file_reads"), cwd=tmp_path)
    events = json.loads((tmp_path / "timeline.json").read_text())
    seen = [
        (event["name"], {key: value for key, value in event["args"].items() if key != "color"})
        for event in sorted((e for e in events if e["ph"] != "M"), key=lambda e: e["ts"])
    ]
    reads = [{"path": r["path"], "offset": r["offset"], "value": r["bytes"]} for r in READS]
    assert seen == [("main", {}), *(("file::read", read) for read in reads), *OTHERS]
    assert '"unit":"bytes"' in (tmp_path / "run.json").read_text().replace(" ", "")
