"""A program that runs alone behaves the same under the recorder."""

import os
import subprocess
from pathlib import Path

import pytest
from harness import BUILD_DIR, program, run, tool
from profiling import actor, counts, load, prof, rows


def guest(case, status=0, env=None):
    result = prof(
        "run", "-o", "p.json", "--", program("prof_guest"), case, status=status, timeout=60, env=env
    )
    assert result.stdout == "ok\n", result.stderr
    return load("p.json"), result.stderr


@pytest.mark.native
@pytest.mark.parametrize("flags", [[], ["--trace", "t.json"], ["--sample", "--mpi"]])
def test_a_leak_checker_finds_nothing_of_the_recorders_even_after_a_fork(flags):
    Path("raw.c").write_text(
        """#include <nvtx3/nvToolsExt.h>
        #include <stdio.h>
        #include <sys/wait.h>
        #include <unistd.h>
        int main(void) {
          nvtxRangePushA("raw");
          int status = 0;
          if (fork() != 0) wait(&status);
          nvtxRangePop();
          puts("ok");
          return status != 0;
        }"""
    )
    headers = os.environ["NVTX3_INCLUDE_DIR"]
    run(tool("cc"), "-fsanitize=address", "-I", headers, "raw.c", "-ldl", "-o", "raw")
    assert prof("run", "-o", "p.json", *flags, "--", "./raw").stdout == "ok\nok\n"
    assert counts(load("p.json")) == {"raw": 1}


def test_floating_point_flags_traps_and_rounding_are_left_alone():
    profile, _ = guest("floating_point")
    assert rows(profile, "marks")["value"]["values"]["count"] == 30
    assert counts(profile)["long"] == 3


def test_errno_handlers_and_the_signal_mask_are_left_alone_when_the_recorder_fails():
    profile, summary = guest("errno_and_signals", status=2)
    assert counts(profile)["first"] == 1 and "Too many open files" in summary


@pytest.mark.parametrize(
    ("case", "more", "env"),
    [
        ("fork_handlers", {"first": 1}, {}),
        ("fork_handlers", {"first": 1}, {"GUEST_OLD_KERNEL": 1}),
        pytest.param("first_range_in_fork_handler", {}, {}, marks=pytest.mark.native),
    ],
)
def test_fork_handlers_may_annotate(case, more, env):
    once = dict.fromkeys(("prepare", "in_parent", "in_child", "parent", "child"), 1)
    profile, _ = guest(case, env=env)
    assert counts(profile) == once | more and profile["unbalanced"] == []


@pytest.mark.native
def test_a_fork_that_runs_no_handlers_is_noticed():
    profile, _ = guest("fork_without_handlers")
    assert counts(profile) == {"around": 1, "around > child": 1, "around > parent": 1}


def test_a_signal_handler_may_fork_while_the_recorder_is_at_work():
    assert counts(guest("fork_in_signal_handler")[0])["n0"] >= 1


def test_a_child_that_begins_after_the_program_ended_says_that_it_is_lost():
    profile, summary = guest("late_child")
    assert counts(profile) == {"parent": 1}
    assert "is not recorded: it began to annotate after the program had ended" in summary


@pytest.mark.native
def test_without_memory_the_profile_is_incomplete_and_the_program_is_not_blamed():
    profile, summary = guest("short_of_memory", status=2)
    assert counts(profile)["all"] == 1 and counts(profile)["all > outer0 > inner0"] == 1
    assert profile["open"] == profile["unbalanced"] == []
    assert "incomplete" in summary and "Cannot allocate memory" in summary
    assert "past the limit" not in summary


@pytest.mark.native
@pytest.mark.parametrize("linking", ["-static", "-static-pie"])
def test_a_static_program_runs_and_the_summary_says_why_nothing_came(linking):
    Path("static.c").write_text(
        "#include <nvtx3/nvToolsExt.h>\n"
        'int main(void) { nvtxRangePushA("a"); nvtxRangePop(); return 7; }\n'
    )
    include = f"-I{os.environ.get('NVTX3_INCLUDE_DIR') or '.'}"
    run(os.environ.get("CC", "cc"), linking, include, "static.c", "-o", "static", "-ldl")
    summary = prof("run", "--", "./static", status=7).stderr
    assert "A statically linked program cannot be recorded" in summary


def test_a_message_of_the_recorders_does_not_end_a_program_whose_standard_error_is_gone():
    reading, writing = os.pipe()
    os.close(reading)
    recorder = next(BUILD_DIR.glob("lib*/libx3d2-prof-recorder.so"))
    env = {**os.environ, "NVTX_INJECTION64_PATH": str(recorder)}
    assert subprocess.run(actor("push a pop"), env=env, stderr=writing, check=False).returncode == 0
    os.close(writing)
