"""GPU work is credited to the right ranges. The records are scripted, so no GPU is needed."""

import sys

import pytest
from harness import program
from profiling import MS, cells, counts, events, load, prof, read_csv, record, rows


def gpu_times(profile):
    found = rows(profile).items()
    return {
        path: [row["gpu"][f"{part}_ns"] for part in ("kernel", "copy", "memset")]
        for path, row in found
        if "gpu" in row
    }


def scripted(script, *flags, **options):
    return record([program("prof_scripted_gpu"), script], *flags, **options)


def test_work_belongs_to_every_range_open_on_the_launching_thread():
    profile, summary = scripted("mixed", "--csv", "p.csv")
    assert gpu_times(profile) == {
        "outer": [7_051_400, 30, 4],
        "outer > single": [1000, 0, 0],
        "outer > graph": [400, 30, 4],
        "outer > outer": [50_000, 0, 0],
        "other_thread": [600_000, 0, 0],
        "request": [7_000_000, 0, 0],
    }
    assert read_csv("p.csv")[":outer"]["GPU Kernel Time (ns)"] == "7051400"
    assert cells(summary, "single")[3] == "1.00 us"
    assert cells(summary, "update")[:2] == ["3", "1.40 us"]
    assert cells(summary, "f")[:2] == ["3", "7.65 ms"]
    assert cells(summary, "copy host to device")[-2] == "4,096"
    assert "had not finished at exit: 1" in summary and "launch was not seen: 1" in summary
    assert prof("report", "p.json").stdout in summary


def test_streams_get_tracks_on_which_work_never_overlaps():
    scripted("mixed", "--trace", "t.json")
    names = {e["tid"]: e["args"].get("name") for e in events("t.json", "M") if "tid" in e}
    work = [event for event in events("t.json", "X") if event["cat"] == "gpu"]
    assert {names[event["tid"]] for event in work} == {"GPU 0 stream 7", "GPU 0 stream 8 (halo)"}
    assert len({event["tid"] for event in work}) == len(work) == 10  # They all begin together.


def test_the_window_goes_by_the_time_of_the_launch():
    profile, _ = scripted("window", env={"X3D2_NVTX_CAPTURE": "step:2"})
    assert gpu_times(profile)["step"] == [20, 0, 0]
    assert counts(profile, "gpu_work") == {"f": 1}


def test_a_thread_with_no_range_works_for_the_main_threads_and_is_kept_apart():
    profile, summary = scripted("other_threads", "--csv", "p.csv")
    own = {"kernel_ns": 100_000, "copy_ns": 0, "memset_ns": 0, "launches": 2}
    for path in ("step", "step > backward"):
        assert rows(profile)[path]["gpu"] == own | {"other_threads_ns": 600_000}
    assert read_csv("p.csv")[":step"]["Other Threads GPU Time (ns)"] == "600000"
    assert cells(summary, "backward")[3:5] == ["100 us", "600 us"]
    assert profile["gpu_time"] == {"busy_ns": MS, "idle_ns": 0, "outside_ranges_ns": 250_000}
    assert "250 us (25.0%) of the GPU's work was launched in no range" in summary
    assert tables(prof("report", "p.json").stdout) == tables(summary) != []


def tables(summary):
    return [line for line in summary.splitlines() if "GPU" in line or "backward" in line]


@pytest.mark.parametrize("flags", [[], ["--trace", "t.json"]], ids=["short path", "general path"])
def test_idle_time_waits_and_memory_reach_every_output(flags):
    profile, summary = scripted("starved", "--csv", "p.csv", *flags)
    found = {row["path"][-1]: row for row in profile["ranges"]}
    loads, solve = found["load"], found["solve"]["gpu"]
    # The first call comes before the GPU's first work.
    first_ns = loads["total_ns"] - loads["gpu"]["idle_ns"]
    assert loads["min_ns"] <= first_ns <= loads["max_ns"] and "wait_ns" not in loads["gpu"]
    assert solve["wait_ns"] == pytest.approx(solve["kernel_ns"], rel=0.2)
    for around in ("main", "job"):
        assert found[around]["gpu"]["idle_ns"] == profile["gpu_time"]["idle_ns"]
    assert {row["gpu"]["peak_bytes"] for row in found.values()} == {5_000_000}
    assert "GPU idle: in load," in summary and "Peak GPU memory: 5.00 MB." in summary
    table = read_csv("p.csv")[":load"]
    assert table["GPU Idle Time (ns)"] == str(loads["gpu"]["idle_ns"])
    assert table["GPU Peak Memory (bytes)"] == "5000000"
    assert prof("report", "p.json").stdout in summary


def test_kernels_that_another_tool_took_are_not_called_stuck():
    (note,) = scripted("taken")[0]["notes"]
    assert note.startswith("CUPTI never reported 2 kernels, as happens once another tool")


def test_the_kernel_that_the_gpu_is_at_is_named():
    _, summary = scripted("stuck")
    assert "The GPU had not finished the kernel spins, launched in solve " in summary


@pytest.mark.native
def test_without_cupti_one_line_says_so():
    as_the_driver = (
        "import ctypes, os; ctypes.CDLL(os.environ['CUDA_INJECTION64_PATH']).InitializeInjection()"
    )
    profile, summary = record([sys.executable, "-c", as_the_driver], env={"X3D2_PROF_CUPTI": "/no"})
    assert len(profile["notes"]) == summary.count("No GPU times: ") == 1


def test_another_cuda_tool_is_left_in_place_and_no_gpu_loads_nothing():
    show = ["sh", "-c", "echo $CUDA_INJECTION64_PATH"]
    taken = prof("run", "--", *show, env={"CUDA_INJECTION64_PATH": "other.so"})
    assert taken.stdout == "other.so\n" and "No GPU times: other.so has taken CUPTI" in taken.stderr
    assert prof("run", "--no-gpu", "--", *show).stdout == "\n"


def test_each_range_keeps_the_work_that_it_launched_itself():
    def launched(profile):
        return {
            path: {(each["name"], each["count"], each["total_ns"]) for each in row["launched"]}
            for path, row in rows(profile).items()
            if "launched" in row
        }

    profile, _ = scripted("mixed")
    assert launched(profile) == {
        "outer": {("f", 1, 7_000_000)},
        "outer > single": {("_Z6updatePdi", 1, 1000)},
        "outer > graph": {
            ("_Z6updatePdi", 2, 400),
            ("copy host to device", 1, 30),
            ("memset", 1, 4),
        },
        "outer > outer": {("f", 1, 50_000)},
        "other_thread": {("f", 1, 600_000)},
        "request": {("f", 1, 7_000_000)},
    }
    prof("merge", "p.json", "-o", "merged.json")
    assert launched(load("merged.json")) == launched(profile)


def test_launched_work_of_other_threads_is_kept_apart():
    profile, _ = scripted("other_threads")
    shares = [each for row in profile["ranges"] for each in row.get("launched", [])]
    outermost = [row.get("gpu", {}) for row in profile["ranges"] if len(row["path"]) == 1]
    others_ns = sum(each["total_ns"] for each in shares if each.get("other_threads"))
    assert others_ns == sum(gpu.get("other_threads_ns", 0) for gpu in outermost) > 0
