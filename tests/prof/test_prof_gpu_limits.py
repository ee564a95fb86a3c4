"""Findings, waits and memory on a real GPU: live, and from a report of the same program."""

import sys
from pathlib import Path

import pytest
from gpu_truths import LOOPS, SCENES, assert_truths, diagnosis
from harness import nsys_profile, program, require_gpu
from profiling import MS, load, prof, record, rows

PROGRAMS = Path(__file__).parent / "programs"


@pytest.fixture(autouse=True)
def gpu():
    require_gpu()


def scene(name):
    return [program("prof_cuda_limits"), name]


def both_diagnoses(command, options=()):
    live = record(command)[1]
    nsys_profile("r", *command, trace="cuda,nvtx", options=options)
    return diagnosis(live), diagnosis(prof("report", "r.nsys-rep").stdout)


@pytest.mark.parametrize(("name", "expected"), SCENES.items())
def test_each_scene_gets_its_finding_and_no_other(name, expected):
    assert both_diagnoses(scene(name)) == (expected, expected)


@pytest.mark.parametrize(("name", "expected"), LOOPS.items())
def test_pytorch_and_jax(name, expected):
    library, loop = name.split("_")
    pytest.importorskip("torch"), pytest.importorskip({"decode": "transformers"}.get(loop, library))
    command = [sys.executable, PROGRAMS / f"{library}_loops.py", loop]
    # Nsight Systems 2025.3 loses events when it records XLA's own ranges.
    assert both_diagnoses(command, ["--nvtx-domain-exclude=TSL"]) == (expected, expected)


@pytest.mark.parametrize("name", ["waits", "memory"])
def test_waits_and_memory_are_what_the_program_measures(name):
    printed = prof("run", "-o", "p.json", "--", *scene(name)).stdout
    assert_truths(load("p.json"), printed)


def test_a_second_tool_gets_a_note_and_no_kernel_is_called_stuck():
    profile, _ = record(scene("second_tool"))
    (note,) = profile["notes"]
    assert note.startswith("CUPTI never reported 40 kernels")
    assert "idle_ns" not in rows(profile)["step"].get("gpu", {})


def test_a_program_that_ends_through_exit_without_handlers_keeps_its_last_wait():
    found = rows(record(scene("sudden_exit"))[0])
    for name, figure in (("solve", "kernel_ns"), ("drain", "wait_ns")):
        assert found[name]["gpu"][figure] == pytest.approx(50 * MS, rel=0.05)
