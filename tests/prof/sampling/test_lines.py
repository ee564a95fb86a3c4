"""Samples land in the right range, function and line."""

import os
import re

import pytest
from harness import MPI_SETTINGS, SOURCE_DIR, program, run, tool
from profiling import cells, load, prof, record
from sampled import about, marked, milliseconds, sample, scene

HEAVY = {"function": "flow::heavy", **marked("hot_spots.cpp", "heavy")}


def test_time_goes_to_the_innermost_range_and_to_its_line():
    profile, summary = scene("lines")
    assert milliseconds(profile, "step", **HEAVY, other_threads=None) == about(600)
    library = {"function": "in_library", **marked("library.c", "library")}
    assert milliseconds(profile, "step > library", **library) == about(200)
    assert cells(summary, "in_library")[-1] == "libsampled_library.so"
    assert f"Hottest line: hot_spots.cpp:{HEAVY['line']} in flow::heavy, with " in summary
    assert re.search(
        rf"^step .*\n  flow::heavy .*\n    hot_spots.cpp:{HEAVY['line']} ", summary, re.M
    )
    assert "-g" not in summary

    call = {"function": "flow::caller", **marked("hot_spots.cpp", "call")}
    inlined = {"function": "flow::inlined", **marked("hot_spots.cpp", "inlined")}
    assert milliseconds(profile, "step > write@io", **inlined, inlined_into=[call]) == about(200)
    where = cells(summary, f"hot_spots.cpp:{inlined['line']}")[-1]
    assert where == f"flow::inlined, inlined at hot_spots.cpp:{call['line']}"
    assert summary[summary.index("CPU samples") :].startswith(
        prof("report", "p.json").stdout.partition("\n\nCPU samples")[2].join(["CPU samples", ""])
    )


def test_inlined_code_of_the_standard_library_counts_for_the_line_that_calls_it():
    profile, _ = scene("standard_library")
    assert milliseconds(profile, **marked("hot_spots.cpp", "count")) == about(200)


def test_the_kernels_time_is_kept_apart_and_names_the_line_that_caused_it():
    profile, summary = scene("page_faults")
    fault = {"function": "flow::touches_new_pages", **marked("hot_spots.cpp", "fault")}
    entered_from = {"module": str(program("sampled_hot_spots")), **fault}
    assert milliseconds(profile, module="[kernel]", entered_from=entered_from) > 40
    assert milliseconds(profile, **HEAVY) == about(200)
    assert cells(summary, "flow::touches_new_pages (system time)") and "page faults" in summary


def test_openmp_workers_are_shown_under_the_main_threads_range_and_apart_from_it():
    profile, summary = scene("openmp", env={"OMP_WAIT_POLICY": "passive"})
    line = marked("hot_spots.cpp", "parallel")
    assert milliseconds(profile, "parallel", **line, other_threads=None) == about(200)
    assert milliseconds(profile, "parallel", **line, other_threads=True) == about(400)
    assert cells(summary, "parallel (other threads)")


def test_every_kind_of_thread_is_sampled():
    profile, _ = scene("threads")
    assert milliseconds(profile, "worker", **HEAVY, other_threads=None) == about(100)
    assert milliseconds(profile, "own range", **HEAVY) == 0
    for path in ("small stack", "pthread_exit", "C11", "signals blocked"):
        assert milliseconds(profile, path, **HEAVY, other_threads=True) == about(100), path


def test_only_the_capture_window_is_sampled():
    profile, _ = scene("window", env={"X3D2_NVTX_CAPTURE": "step:2-3"})
    assert milliseconds(profile, **HEAVY) == about(200)
    assert milliseconds(profile, function="flow::inlined") == 0


def test_fortran_procedures_have_their_names_and_lines():
    profile, summary = sample(program("sampled_procedures"))
    call = {"function": "m_flow::step", **marked("procedures.f90", "call")}
    blend = {"function": "m_flow::blend", **marked("procedures.f90", "blend")}
    assert milliseconds(profile, **blend, inlined_into=[call]) > 0
    assert milliseconds(profile, function="m_flow::inner", **marked("procedures.f90", "inner")) > 0
    assert milliseconds(profile, function="outside", **marked("procedures.f90", "outside")) > 0
    assert cells(summary, "m_flow::step")


def test_the_hot_line_of_the_cpu_jacobi_is_in_its_inner_loop():
    arguments = ["--backend", "cpu", "--kernel", "fused", "--size", "512", "--iterations", "3000"]
    _, summary = sample(program("jacobi"), *arguments, env={"OMP_NUM_THREADS": 1})
    hottest = re.search(r"Hottest line: .*", summary)[0]
    source = (SOURCE_DIR / "examples/jacobi/cpu/rows.cpp").read_text()
    loop = source.index("  for (", source.index(" update_cells_tracking_change("))
    first, last = (source.count("\n", 0, at) + 1 for at in (loop, source.index("\n  }", loop)))
    assert first <= int(re.search(r"rows\.cpp:(\d+)", hottest)[1]) <= last
    assert "\n  jacobi::cpu::update_cells_tracking_change " in summary


@pytest.mark.parametrize("inside", [True, False], ids=["in each rank", "around the launcher"])
def test_the_samples_of_ranks_add_up(inside):
    launcher, ranks = [tool("mpirun"), "-n", "2"], program("sampled_ranks")
    if inside:
        profiler = [program("x3d2-prof"), "run", "--sample", "-o", "p.json", "--"]
        run(*launcher, *profiler, ranks, env=MPI_SETTINGS)
        assert milliseconds(load("p.1.json"), "work", function="work") == about(200)
        summary = prof("report", "p.0.json", "p.1.json").stdout
    else:
        summary = sample(*launcher, ranks, env=MPI_SETTINGS)[1]
    assert float(cells(summary[summary.index("CPU samples") :], "work")[0][:-3]) == about(300)


def test_with_mpi_times_the_samples_of_waiting_are_under_the_mpi_call():
    command = [tool("mpirun"), "-n", "2", program("sampled_ranks")]
    profile, _ = sample(
        *command, flags=["--mpi"], env=MPI_SETTINGS | {"OMPI_MCA_mpi_yield_when_idle": 0}
    )
    assert milliseconds(profile, "work") == about(300)
    assert milliseconds(profile, "MPI_Allreduce@MPI") > 0


def test_without_the_flag_nothing_is_sampled_or_preloaded():
    profile, summary = record(["sh", "-c", 'echo "[$LD_PRELOAD]" >&2'])
    assert f"[{os.environ.get('LD_PRELOAD', '')}]" in summary and "samples" not in summary
    assert "samples" not in profile and "sample_period_ns" not in profile
