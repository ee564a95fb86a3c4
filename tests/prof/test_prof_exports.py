"""Stored exports of Nsight Systems. These need neither a GPU nor nsys."""

import os
import pty
import re
import signal
import subprocess
from pathlib import Path

import pytest
from exports import FOLDER, execute, unpacked
from gpu_truths import LOOPS, SCENES, assert_truths, diagnosis
from harness import program
from profiling import MS, cells, counts, load, prof, reported, rows, wait_until


def as_profile(export):
    Path("p.json").unlink(missing_ok=True)
    prof("merge", export, "-o", "p.json")
    return load("p.json")


def refusal(path, **options):
    result = prof("report", path, status=2, **options)
    (line,) = result.stderr.splitlines()
    assert result.stdout == "" and line.startswith(f"x3d2-prof: cannot read {path}: ")
    return line


@pytest.mark.parametrize(("name", "expected"), (SCENES | LOOPS).items())
def test_each_program_gets_its_finding_and_no_other(name, expected):
    summary = prof("report", unpacked(name)).stdout
    assert diagnosis(summary) == expected
    as_profile(f"{name}.sqlite")
    assert prof("report", "p.json").stdout == summary


def test_idle_time_is_that_of_the_range_which_the_gpu_does_not_hide():
    table, summary = reported(unpacked("starved"))
    idle_ns = {name: int(row["GPU Idle Time (ns)"]) for name, row in table.items()}
    assert (
        idle_ns[":read"]
        == int(table[":read"]["Total Time (ns)"])
        == pytest.approx(120 * MS, rel=0.01)
    )
    assert idle_ns[":log"] < MS and idle_ns[":step"] > idle_ns[":read"]
    assert "without work for 120 ms" in summary


@pytest.mark.parametrize("name", ["waits", "waits_in_nodes", "memory"])
def test_waits_and_memory_are_what_the_program_measured(name):
    assert_truths(as_profile(unpacked(name)), (FOLDER / f"{name}.txt").read_text())


def test_a_graph_is_one_piece_of_work_unless_its_nodes_were_traced():
    whole, by_node = (as_profile(unpacked(name)) for name in ("waits", "waits_in_nodes"))
    graph, nodes = (rows(each)["graph_on_idle_gpu"]["gpu"] for each in (whole, by_node))
    assert graph["kernel_ns"] == 0 and min(graph["graph_ns"], nodes["kernel_ns"]) > 1500 * 1000
    assert graph["launches"] == nodes["launches"] == counts(whole, "gpu_work")["CUDA graph"] == 5
    assert "--cuda-graph-trace=node" in whole["notes"][0] and by_node["notes"] == []


def test_a_loop_in_a_graph_belongs_to_its_launch():
    found = rows(as_profile(unpacked("loop")))
    for name, milliseconds in (("first", 10), ("second", 20)):
        assert found[name]["gpu"]["kernel_ns"] == pytest.approx(milliseconds * MS, rel=0.01)


def test_diff_shows_idle_time_and_gates():
    fed, starved = unpacked("torch_fed"), unpacked("torch_starved")
    result = prof("diff", fed, starved, "--fail-above", "20", "--html", "d.html", status=1)
    assert cells(result.stdout, "load")[-3] == "1.21 s" and "step > load:" in result.stdout
    prof("diff", fed, fed, "--fail-above", "1")


def test_reports_without_ranks_are_numbered_and_a_finding_is_per_rank():
    summary = prof(
        "report", unpacked("starved", "a.sqlite"), unpacked("starved", "b.sqlite")
    ).stdout
    assert "2 ranks" in summary and "without work for 120 ms per rank" in summary


def test_the_gpus_of_several_processes_in_one_report_are_kept_apart():
    export = unpacked("starved")
    alone = reported(export)[0]
    # The twin has the same times and correlation ids.
    for table, column in [
        ("NVTX_EVENTS", "globalTid"),
        ("CUPTI_ACTIVITY_KIND_RUNTIME", "globalTid"),
        ("CUPTI_ACTIVITY_KIND_KERNEL", "globalPid"),
    ]:
        execute(
            export,
            f"CREATE TEMP TABLE twin AS SELECT * FROM {table};"
            f"UPDATE twin SET {column} = {column} + (1 << 24);"
            f"INSERT INTO {table} SELECT * FROM twin",
        )
    both = reported(export)[0]
    for column in ("Instances", "GPU Kernel Time (ns)", "GPU Idle Time (ns)", "GPU Wait Time (ns)"):
        assert int(both[":step"][column]) == 2 * int(alone[":step"][column]) > 0
    assert [each["rank"] for each in as_profile(export)["ranks"]] == [0, 1]


def test_work_whose_launch_is_not_in_the_report_keeps_the_gpu_busy():
    export = unpacked("starved")
    whole = as_profile(export)["gpu_time"]
    execute(export, "DELETE FROM CUPTI_ACTIVITY_KIND_RUNTIME")
    profile = as_profile(export)
    assert (
        profile["gpu_time"]["busy_ns"]
        == profile["gpu_time"]["outside_ranges_ns"]
        == whole["busy_ns"]
    )
    assert rows(profile)["step > log"].get("gpu", {}).get("idle_ns", 0) < MS
    assert profile["notes"] == ["GPU operations in no range because their launch was not seen: 42."]


def test_an_open_range_that_is_timed_on_the_systems_clock_ends_with_the_capture():
    export, uptime = unpacked("starved"), 3000 * 1000 * MS
    execute(
        export,
        f"UPDATE ANALYSIS_DETAILS SET startTime = {uptime}, duration = {5000 * MS};"
        "INSERT INTO NVTX_EVENTS (start, end, eventType, text, globalTid) VALUES"
        f"({uptime + 4000 * MS}, {uptime + 4000 * MS}, 59, 'pushed', 1 << 24),"
        f"({3000 * MS}, {uptime + 5000 * MS}, 60, 'started', 1 << 24)",
    )
    profile = as_profile(export)
    found = {path: row["total_ns"] for path, row in rows(profile).items() if "open" in row}
    assert found == {"pushed": 1000 * MS, "started": 2000 * MS}
    assert profile["duration_ns"] == 5000 * MS


def test_a_report_that_nsys_could_not_process_whole_gets_a_note_and_no_finding():
    export = unpacked("starved")
    execute(
        export,
        "CREATE TABLE DIAGNOSTIC_EVENT (text);"
        "INSERT INTO DIAGNOSTIC_EVENT VALUES ('Error when processing events: Source ID=')",
    )
    summary = prof("report", export).stdout
    assert diagnosis(summary) == [] and "The profile is incomplete, because Nsight" in summary


def test_any_name_opens_and_nothing_is_written_to_the_file_or_beside_it():
    Path("in").mkdir()
    export = unpacked("starved", "in/a b?c#%41é")
    execute(export, "PRAGMA journal_mode = WAL")
    before = export.read_bytes()
    assert diagnosis(prof("report", export).stdout) == SCENES["starved"]
    assert os.listdir("in") == [export.name] and export.read_bytes() == before


def test_an_output_never_replaces_a_report():
    export, other = unpacked("starved"), unpacked("healthy")
    for words in (["report", export, "--csv"], ["merge", export, "-o"]):
        assert "would overwrite" in prof(*words, other, status=2).stderr


@pytest.mark.parametrize("kept", [10, 100, 4096, 0.5, -1, -4096])
def test_a_file_that_is_cut_short_is_refused(kept):
    export = unpacked("starved")
    whole = export.read_bytes()
    export.write_bytes(whole[: len(whole) // 2 if kept == 0.5 else kept])
    assert "damaged or cut short" in refusal(export)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ("DROP TABLE StringIds", "no export of Nsight Systems"),
        ("UPDATE META_DATA_EXPORT SET value = '4.0.0'", "schema, 4.0.0, is unknown"),
        ("ALTER TABLE NVTX_EVENTS RENAME start TO first", "NVTX_EVENTS has no column start"),
    ],
)
def test_another_database_or_schema_is_refused(change, cause):
    export = unpacked("starved")
    execute(export, change)
    assert cause in refusal(export)


def test_a_report_needs_nsys():
    Path("r.nsys-rep").write_text("NVIDIA Tegra Profiler Report")
    assert "needs nsys, which is not on PATH" in refusal("r.nsys-rep", env={"PATH": "/nowhere"})
    assert os.listdir(os.environ["TMPDIR"]) == []


def slow_nsys(seconds):
    """A stand-in that takes its time, and then gives a stored export. Returns the PATH for it."""
    export = unpacked("starved").resolve()
    Path("r.nsys-rep").write_text("NVIDIA Tegra Profiler Report")
    Path("nsys").write_text(f'#!/bin/sh\ntouch begun; sleep {seconds}; cp {export} "$7"\n')
    Path("nsys").chmod(0o755)
    return os.environ | {"PATH": f"{Path.cwd()}:{os.environ['PATH']}"}


def test_a_terminal_is_shown_the_progress():
    screen, terminal = pty.openpty()
    command = [program("x3d2-prof"), "report", "r.nsys-rep"]
    subprocess.run(
        command, env=slow_nsys(1), stderr=terminal, stdout=subprocess.DEVNULL, check=True
    )
    shown = os.read(screen, 65536)
    os.close(screen), os.close(terminal)
    assert shown.startswith(b"\rExporting with nsys (") and shown.endswith(b" \r")


def test_an_interrupted_export_leaves_nothing_behind():
    command = [program("x3d2-prof"), "report", "r.nsys-rep"]
    with subprocess.Popen(command, env=slow_nsys(60), start_new_session=True) as process:
        wait_until(Path("begun").exists)
        assert os.listdir(os.environ["TMPDIR"]) != []
        os.killpg(process.pid, signal.SIGTERM)
    wait_until(lambda: os.listdir(os.environ["TMPDIR"]) == [])


@pytest.mark.parametrize("stored", sorted(FOLDER.glob("*.xz")), ids=lambda path: path.name)
def test_a_stored_export_holds_no_path_host_or_environment(stored):
    content = unpacked(stored.name.split(".")[0]).read_bytes()
    assert re.findall(rb"/(?:home|opt|root|tmp|usr)/|PATH=|Hostname|EXPORT_HOST", content) == []
