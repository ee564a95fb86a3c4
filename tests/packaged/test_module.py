"""The module x3d2_nvtx, as the wheel installs it."""

import json
import lzma
import shutil
from pathlib import Path

import pytest
from harness import SOURCE_DIR
from installing import manual

DATA = SOURCE_DIR / "tests/prof/data"
STORED = DATA / "version-1.json"
DUMP = """
import json, sys, x3d2_nvtx
table = x3d2_nvtx.read_profile(*sys.argv[1:])
types = {column: str(kind) for column, kind in table.dtypes.items()}
print(json.dumps({"rows": table.to_dict("records"), "types": types, **table.attrs}))
"""


@pytest.fixture
def read(installed):
    def read(*paths):
        result = installed.run("python", "-c", DUMP, *paths)
        return json.loads(result.stdout) | {"warnings": result.stderr}

    return read


def edited(name, **changes):
    Path(name).write_text(json.dumps(json.loads(STORED.read_text()) | changes))
    return name


def test_the_manuals_example_has_the_profiles_figures(installed, read):
    Path("phases.py").write_text(manual("phases.py"))
    installed.follow("wheel run")
    assert "step > write@io" in installed.run("python", "-c", manual("table.py")).stdout

    table = read("phases.json")
    keys = ("path", "rank", "name", "domain", "depth", "count", "open")
    assert [tuple(row[key] for key in keys) for row in table["rows"]] == [
        ("step", 0, "step", "", 0, 3, 0),
        ("step > write@io", 0, "write", "io", 1, 3, 0),
    ]
    stored = json.loads(Path("phases.json").read_text())["ranges"]
    for key in ("total_ns", "self_ns", "min_ns", "max_ns"):
        assert [row[key] for row in table["rows"]] == [row[key] for row in stored]
        assert table["types"][key].lower() == "int64"
    assert table["command"] == ["python", "phases.py"] and table["warnings"] == ""


def test_ranks_keep_their_numbers_and_source_lines_and_a_missing_one_is_a_warning(read):
    ranks = [edited(f"-{rank} %r é.json", rank=rank, world_size=4) for rank in (0, 3)]
    table = read(*ranks)
    stored = json.loads(STORED.read_text())["ranges"]
    assert [row["rank"] for row in table["rows"]] == [0] * len(stored) + [3] * len(stored)
    lines = sorted(row["line"] for row in stored if "line" in row)
    assert lines and sorted(row["line"] for row in table["rows"] if row["line"]) == sorted(
        lines * 2
    )
    assert "UserWarning" in table["warnings"] and "missing" in table["warnings"]
    assert "one of 4 ranks" in read(ranks[0])["warnings"]


def test_an_incomplete_profile_is_a_warning(read):
    table = read(edited("cut.json", incomplete=True, notes=["The disk was full."]))
    assert "The disk was full." in table["warnings"] and table["notes"] == ["The disk was full."]


def test_a_profile_with_no_range_is_an_empty_table_with_the_columns(installed, read):
    installed.run("x3d2-prof", "run", "-o", "none.json", "--", "python", "-c", "")
    table = read("none.json")
    assert table["rows"] == [] and [*table["types"]][:2] == ["path", "rank"]


def test_payloads_that_are_not_finite_are_numbers(read):
    row = json.loads(STORED.read_text())["ranges"][0]
    row["values"] = {"count": 1, "sum": "inf", "min": 1, "max": "inf", "last": "inf"}
    table = read(edited("infinite.json", ranges=[row]))
    assert table["rows"][0]["values_sum"] == float("inf")


def test_a_report_of_nsight_systems_has_whole_gpu_figures(read):
    packed = (DATA / "exports/starved.sqlite.xz").read_bytes()
    Path("run.sqlite").write_bytes(lzma.decompress(packed))
    table = read("run.sqlite")
    innermost = [row for row in table["rows"] if row["depth"] == table["rows"][-1]["depth"]]
    assert max(innermost, key=lambda row: row["gpu_idle_ns"])["name"] == "read"
    assert table["types"]["gpu_idle_ns"] == table["types"]["gpu_kernel_ns"] == "int64"


def test_bad_input_raises_an_error_that_names_the_cause(installed):
    Path("text.json").write_text("no profile")
    Path("phases.py").write_text(manual("phases.py"))
    installed.run("x3d2-prof", "run", "--trace", "trace.json", "--", "python", "phases.py")
    twins = [edited(name, rank=0, world_size=1) for name in ("a.json", "b.json")]
    for paths, kind, cause in [
        (["absent.json"], "ProfileError", "absent.json"),
        ([STORED, "text.json"], "ProfileError", "text.json"),
        (["trace.json"], "ProfileError", "timelines"),
        (twins, "ProfileError", "one job"),
        ([], "TypeError", "at least one path"),
    ]:
        error = installed.run("python", "-c", DUMP, *paths, status=1).stderr
        assert cause in error.rpartition(f"{kind}: ")[2] and f"{kind}: " in error


def test_without_pandas_or_its_other_files_it_says_what_to_install(installed):
    (module,) = installed.prefix.glob("lib/*/site-packages/x3d2_nvtx")
    shutil.copytree(module, "x3d2_nvtx")
    assert "pip install pandas" in installed.run("python", "-Sc", DUMP, STORED, status=1).stderr
    error = installed.run("python", "-Sm", "x3d2_nvtx", "--cmake-dir", status=1).stderr
    assert "install x3d2-nvtx again" in error and "Traceback" not in error
