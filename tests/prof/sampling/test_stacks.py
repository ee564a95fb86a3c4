"""Samples have their callers, their thread, and the difference between work and waiting."""

import json
import os
import re
from collections import Counter
from pathlib import Path
from typing import Any

import pytest
from harness import MPI_SETTINGS, SOURCE_DIR, program, run, tool
from profiling import MS, cells, load, prof
from sampled import HERE, about, build, sample

Profile = dict[str, Any]
# A thread that yields to others on a busy machine may run only between ticks.
SPINNING = {"OMP_WAIT_POLICY": "active", "GOMP_SPINCOUNT": "infinite", "KMP_USE_YIELD": 0}


def callers(*words: object, **options: Any) -> tuple[Profile, str]:
    command = program("sampled_callers")
    result: tuple[Profile, str] = sample(command, *words, flags=["--folded", "f.txt"], **options)
    return result


def folded(profile: Profile, pattern: str) -> float:
    """The milliseconds in the lines of f.txt that the pattern is found in."""
    lines = (line.rpartition(" ") for line in Path("f.txt").read_text().splitlines())
    count = sum(int(count) for stack, _, count in lines if re.search(pattern, stack))
    return float(count * profile["sample_period_ns"] / MS)


def by_thread(profile: Profile, key: str, activity: str) -> Counter[int]:
    times: Counter[int] = Counter()
    for row in profile["samples_by_thread"]:
        if row["activity"] == activity:
            times[row.get(key)] += row["count"] * profile["sample_period_ns"] // MS
    return times


def table(summary: str, title: str) -> str:
    return summary[summary.index(f"\n{title}  ") :].split("\n\n")[0]


def test_a_function_is_split_among_its_callers() -> None:
    profile, summary = callers("two_callers")
    assert folded(profile, r"^step;_start;.*;main;two_callers;often;leaf$") == about(300)
    assert folded(profile, r"^step;_start;.*;main;two_callers;seldom;leaf$") == about(100)
    assert folded(profile, "") * MS == profile["sample_period_ns"] * sum(
        row["count"] for row in profile["samples"]
    )
    shown = table(summary, "Function and its callers")
    assert re.search(r"\nleaf .*\n  often .* two_callers < main\n  seldom ", shown)
    assert "cut short" not in summary and "not sampled" not in summary

    prof("report", "p.json", "--folded", "again.txt")
    assert Path("again.txt").read_text() == Path("f.txt").read_text()


def test_stacks_pass_through_callbacks_signal_handlers_the_vdso_and_new_threads() -> None:
    profile, _ = callers("through_the_system")
    start = r"^_start;.*;main;through_the_system;"
    assert folded(profile, start + r".*qsort.*;compare;leaf$") == about(100)
    assert folded(profile, start + r".*;on_signal;leaf$") == about(100)
    assert folded(profile, start + r"reads_the_clock;.*clock_gettime") == about(200)
    assert folded(profile, r"^[^(].*;often;leaf$") == about(300)
    assert "x3d2" not in "".join(line for line in open("f.txt") if "often" in line)


def test_fortran_has_its_callers() -> None:
    profile, _ = sample(program("sampled_procedures"), flags=["--folded", "f.txt"])
    assert folded(profile, r"^_start;.*;main;.*m_flow::step") > 0
    assert folded(profile, r"^_start;.*;main;") == about(folded(profile, ""))


@pytest.mark.parametrize("flags", ["-no-pie", "-s", "-fno-omit-frame-pointer"])
def test_the_way_a_program_was_linked_does_not_cut_its_stacks(flags: str) -> None:
    first, second = build("one", flags), build("two", flags, "-DNAME=other")
    profile, _ = sample("sh", "-c", f"{first}; {second}", flags=["--folded", "f.txt"])
    for end in (r"(main;in_library|\[one\])$", r"(main;other|\[two\])$"):
        assert folded(profile, r"^[^(].*__libc_start_main.*" + end) == about(200)


def test_a_library_that_only_calls_others_is_found() -> None:
    profile, _ = callers("callback", build("plugin.so", "-shared"))
    assert folded(profile, r";main;.*call_back;leaf$") > 300


@pytest.mark.parametrize(
    ("scene", "fits", "too_much"), [("recursion", 200, 5000), ("large_frame", 400_000, 600_000)]
)
def test_a_stack_past_a_limit_says_that_it_is_cut_short(
    scene: str, fits: int, too_much: int
) -> None:
    profile, summary = callers(scene, fits)
    assert folded(profile, r"^_start;.*;main;.*leaf$") == about(100)
    profile, summary = callers(scene, too_much)
    assert folded(profile, r"^\(cut short\);.*(recurse|seldom);leaf$") == about(100)
    assert "of the stacks are cut short" in summary


def test_code_without_unwind_tables_cuts_the_stack_short() -> None:
    app = build("app", "-fno-asynchronous-unwind-tables", "-fno-unwind-tables")
    profile, summary = sample(app, flags=["--folded", "f.txt"])
    assert folded(profile, r"^\(cut short\);.*in_library$") == about(200)
    assert "of the stacks are cut short" in summary


def test_a_fiber_has_its_own_callers() -> None:
    assert folded(callers("fiber")[0], r";on_fiber;leaf$") == about(100)


@pytest.mark.parametrize("runtime", ["the build's", "LLVM's"])
def test_a_barrier_is_waiting_and_each_thread_keeps_its_work(runtime: str) -> None:
    app = program("sampled_callers")
    if runtime == "LLVM's":
        app = Path("app").resolve()
        flags = ["-std=c++17", "-O2", "-fopenmp=libomp", f"-I{SOURCE_DIR}/include"]
        run(tool("clang++"), *flags, HERE / "callers.cpp", "-o", app)
    ran = prof("run", "--sample", "-o", "p.json", "--", app, "barrier", env=SPINNING)
    profile = load("p.json")
    waited = {int(tid): float(ms) for tid, ms in map(str.split, ran.stdout.splitlines())}
    quick, slow = sorted(waited)
    work, waiting = by_thread(profile, "tid", "work"), by_thread(profile, "tid", "openmp_wait")
    assert (work[quick], work[slow]) == (about(150), about(450))
    assert float(cells(table(ran.stderr, "Function"), "leaf")[0][:-3]) == about(600)
    assert waiting[quick] == about(waited[quick])
    assert cells(ran.stderr, "(waiting in OpenMP)") and "% waiting in OpenMP." in ran.stderr
    split = table(prof("report", "p.json", "--by", "thread").stdout, "Samples by thread")
    assert re.search(rf"\n{slow} \(\w+\) .* leaf, ", split) and "OpenMP wait" in split


def test_a_parallel_region_that_only_calls_the_c_library_is_work() -> None:
    profile, _ = callers("region_that_copies")
    assert by_thread(profile, "pid", "work").total() == about(200)


@pytest.mark.parametrize("flags", [[], ["--mpi"]], ids=["untimed", "timed"])
def test_waiting_in_mpi_has_its_caller_and_its_rank(flags: list[str]) -> None:
    spinning = MPI_SETTINGS | {"OMPI_MCA_mpi_yield_when_idle": 0}
    command = [tool("mpirun"), "-n", "2", program("sampled_ranks")]
    profile, summary = sample(*command, flags=[*flags, "--all"], env=spinning)
    work = by_thread(profile, "rank", "work")
    assert (work[0], work[1]) == (about(100), about(200))
    assert re.search(r"\nMPI_Allreduce \(waiting\) .*\n  main ", summary)
    split = table(prof("report", "p.json", "--by", "rank").stdout, "Samples by rank")
    assert "MPI wait" in split and cells(split, "rank 1")[-1].startswith("work, ")


def test_diff_names_the_function_that_changed() -> None:
    def write(name: str, **counts: int) -> str:
        rows = [
            {"path": [], "module": f"/{name}/app", "function": f, "count": n}
            for f, n in counts.items()
        ]
        profile = {"version": 1, "command": ["app"], "duration_ns": MS, "ranges": []}
        profile |= {"end": {"how": "exited"}, "samples": rows, "sample_period_ns": MS}
        Path(name).write_text(json.dumps(profile))
        return name

    old = write("old.json", flux=400, noisy=400, gone=100)
    new = write("new.json", flux=700, noisy=440, added=50)
    shown = table(prof("diff", old, new).stdout, "Changed function").splitlines()[2:]
    assert [re.split(r"\s{2,}", row) for row in shown] == [
        ["flux", "400 ms", "700 ms", "+300 ms"],
        ["gone", "100 ms", "none", "-100 ms"],
        ["added", "none", "50.0 ms", "+50.0 ms"],
    ]
    assert "No function's CPU time changed" in prof("diff", old, old).stdout


def test_a_program_with_no_ranges_gets_an_ordinary_report() -> None:
    _, summary = sample(build("app", "-g"), flags=["--mpi", "--by", "thread"])
    assert "No range" not in summary and "no threads" not in summary
    assert "in_library, " in table(summary, "Samples by thread")


def test_folded_stacks_need_samples_and_overwrite_no_profile() -> None:
    assert "requires --sample" in prof("run", "--folded", "f.txt", "--", "true", status=2).stderr
    prof("run", "-o", "p.json", "--", "true")
    assert "with --sample" in prof("report", "p.json", "--folded", "f.txt", status=2).stderr
    assert "would overwrite" in prof("report", "p.json", "--folded", "p.json", status=2).stderr
    assert os.listdir() == ["p.json"]
