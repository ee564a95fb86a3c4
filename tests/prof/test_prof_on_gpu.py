"""GPU times through the real CUPTI."""

import collections
import sys

import pytest
from harness import nsys_profile, nsys_stats, program, require_gpu
from profiling import (
    MS,
    counts,
    events,
    kill_everything,
    prof,
    read_csv,
    record,
    reported,
    rows,
    running,
)

KERNEL_MS = {
    "worker": 60,
    "all > main": 20,
    "all > graph_launch": 10,
    "all > long_launch": 600,
    "all > behind_long": 1,
    "all": 631,
}

TORCH = """
import torch
a = torch.randn(2048, 2048, device="cuda")
for _ in range(10):
    with torch.cuda.nvtx.range("product"):
        a @ a
with torch.autograd.profiler.emit_nvtx():
    a.relu()
torch.cuda.synchronize()
"""


@pytest.fixture(autouse=True)
def gpu():
    require_gpu()


def work(*arguments):
    return [program("prof_cuda_work"), *arguments]


def test_streams_threads_graphs_and_copies():
    profile, summary = record(work(), "--trace", "t.json")
    found = rows(profile)
    for path, milliseconds in KERNEL_MS.items():
        assert found[path]["gpu"]["kernel_ns"] == pytest.approx(milliseconds * MS, rel=0.02), path
    assert found["all > graph_capture"].get("gpu", {}).get("kernel_ns", 0) == 0
    assert found["transfer"]["gpu"]["copy_ns"] > 0 and found["transfer"]["gpu"]["memset_ns"] > 0
    assert rows(profile, "gpu_work")["copy host to device"]["values"]["sum"] == 4 << 24
    assert profile["notes"] == [] and "\nbusy " in summary

    # On the timeline, the longest kernel begins at its launch: both are on one clock.
    slices = events("t.json", "X")
    kernel = max((event for event in slices if event["cat"] == "gpu"), key=lambda e: e["dur"])
    launch = next(event for event in slices if event["name"] == "long_launch")
    assert abs(kernel["ts"] - launch["ts"]) < 50_000


def test_the_ranges_of_cub_under_thrust_have_their_kernels():
    profile, _ = record(work())
    (sort,) = (row for row in profile["ranges"] if row["path"][-1] == "cub::DeviceRadixSort")
    assert sort["path"][0] == "sorting" and sort["gpu"]["kernel_ns"] > 0


def test_kernel_times_agree_with_nsys():
    nsys_profile("r", *work(), trace="cuda,nvtx", options=["--cuda-graph-trace=node"])
    theirs = collections.Counter()
    for row in nsys_stats("r", "nvtx_kern_sum"):
        theirs[row["NVTX Range"]] += int(row["Total Time (ns)"])
    record(work(), "--csv", "p.csv")
    ours = read_csv("p.csv")
    for name in (":" + path.split(" > ")[-1] for path in KERNEL_MS):
        assert int(ours[name]["GPU Kernel Time (ns)"]) == pytest.approx(theirs[name], rel=0.02), (
            name
        )


def test_the_recorder_never_waits_for_the_gpu():
    assert prof("run", "--", *work()).stdout == "the GPU was still at work\n"


def test_a_kill_keeps_the_gpu_times():
    with running(work("--hang")) as process:
        kill_everything(process)
    kernel_ns = int(reported("p.json")[0][":all"]["GPU Kernel Time (ns)"])
    assert kernel_ns == pytest.approx(KERNEL_MS["all"] * MS, rel=0.02)


def test_a_kernel_still_running_at_exit_is_mentioned():
    profile, summary = record(work("--no-wait"))
    assert "had not finished at exit: 1" in summary
    assert rows(profile)["sorting"]["gpu"]["kernel_ns"] > 0


@pytest.mark.parametrize(
    ("flags", "env", "lines"), [(["--no-gpu"], {}, 0), ([], {"X3D2_PROF_CUPTI": "/no"}, 1)]
)
def test_host_times_come_without_cupti(flags, env, lines):
    profile, summary = record(work(), *flags, env=env)
    assert counts(profile)["worker"] == 20 and profile["gpu_work"] == []
    assert summary.count("No GPU times") == lines


def test_pytorch():
    pytest.importorskip("torch")
    profile, _ = record([sys.executable, "-c", TORCH])
    product = rows(profile)["product"]
    assert product["count"] == 10 and product["gpu"]["kernel_ns"] > 0
    assert any(
        row["path"][0].startswith("aten::relu") and row.get("gpu", {}).get("kernel_ns")
        for row in profile["ranges"]
    )


def test_cupti_taken_by_the_program():
    pytest.importorskip("torch")
    subscribe = (
        "import ctypes, torch; cupti = ctypes.CDLL('libcupti.so.' + torch.version.cuda[:2]);"
        "callback = ctypes.CFUNCTYPE(None)(lambda: None);"
        "assert cupti.cuptiSubscribe(ctypes.byref(ctypes.c_void_p()), callback, None) == 0"
    )
    profile, summary = record([sys.executable, "-c", subscribe + TORCH])
    assert counts(profile)["product"] == 10
    assert summary.count("No GPU times: another tool has taken CUPTI") == 1
