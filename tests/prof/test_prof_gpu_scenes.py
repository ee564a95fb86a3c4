"""Waiting, idle time, other threads and unfinished kernels, through the real CUPTI."""

import sys
from pathlib import Path

import pytest
from harness import program, require_gpu, run
from profiling import MS, counts, events, record, rows


@pytest.fixture(autouse=True)
def gpu():
    require_gpu()


def scene(name, *flags, **options):
    profile, summary = record([program("prof_cuda_scenes"), name], *flags, **options)
    return profile, {path: row.get("gpu", {}) for path, row in rows(profile).items()}, summary


def about(milliseconds):
    return pytest.approx(milliseconds * MS, rel=0.05)


def test_a_host_that_waits_is_told_from_one_that_computes():
    profile, gpu, _ = scene("turns")
    assert gpu["blocked"]["wait_ns"] == about(200) and "wait_ns" not in gpu["host_alone"]
    assert gpu["host_alone"]["idle_ns"] == about(200) and gpu["overlapped"]["idle_ns"] < 10 * MS
    assert (
        gpu["overlapped"]["kernel_ns"] == about(200)
        and gpu["overlapped"].get("wait_ns", 0) < 10 * MS
    )
    assert profile["gpu_time"]["busy_ns"] == about(400)
    assert 200 * MS <= profile["gpu_time"]["idle_ns"] < 250 * MS


def test_calls_that_block_without_being_asked_to_are_waits():
    profile, gpu, _ = scene("implicit")
    assert gpu["pageable_copy"]["wait_ns"] == about(100)
    assert gpu["free"]["wait_ns"] == about(100)
    assert gpu["full_queue"]["wait_ns"] > 0.8 * rows(profile)["full_queue"]["total_ns"] > 100 * MS


def test_a_helper_threads_kernel_is_under_the_main_threads_range_and_on_its_named_stream():
    _, gpu, _ = scene("helper", "--trace", "t.json")
    assert gpu["backward"]["kernel_ns"] == 0 and gpu["backward"]["other_threads_ns"] == about(20)
    assert any("(gradients)" in e["args"].get("name", "") for e in events("t.json", "M"))


def test_a_loop_in_a_graph_belongs_to_its_launch():
    if run(program("prof_cuda_scenes"), "loop", status=None).returncode == 77:
        pytest.skip("conditional nodes need CUDA 12.4")
    profile, gpu, _ = scene("loop")
    assert gpu["first"]["kernel_ns"] == about(10) and gpu["second"]["kernel_ns"] == about(20)
    assert profile["notes"] == []


def test_a_kill_keeps_what_finished_before_a_stuck_kernel_and_names_that():
    _, gpu, summary = scene("killed", status=137)
    assert gpu["finished"]["kernel_ns"] == about(100)
    assert "outlasts_the_program, launched in stuck" in summary


def test_what_was_read_ahead_of_a_long_kernel_is_counted_once():
    profile, gpu, _ = scene("long")
    assert gpu["finished"]["kernel_ns"] == about(100) and gpu["stuck"]["kernel_ns"] == about(3000)
    assert sorted(counts(profile, "gpu_work").values()) == [1, 101] and profile["notes"] == []


def test_a_training_step_has_its_backward_kernels_and_no_unclosed_range():
    pytest.importorskip("torchvision")
    training = [sys.executable, Path(__file__).parent / "programs/training.py", 10]
    profile, _ = record(training, env={"X3D2_NVTX_CAPTURE": "step:4-"})
    found = rows(profile)
    assert found["step"]["count"] == found["step > reduce > ncclAllReduce@NCCL"]["count"] == 10
    backward, forward = (found[f"step > {name}"]["gpu"] for name in ("backward", "forward"))
    assert backward["other_threads_ns"] > forward["kernel_ns"] > backward["kernel_ns"]
    assert profile["gpu_time"]["outside_ranges_ns"] < 0.01 * profile["gpu_time"]["busy_ns"]
    assert profile["unbalanced"] == profile["open"] == profile["notes"] == []
