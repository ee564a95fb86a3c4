"""The samples add up to the CPU time that the scheduler counted, or a note says what is missing."""

import re

import pytest
from harness import program
from profiling import MS, load, prof
from sampled import about, build, marked, milliseconds, sample, scene


def noted_milliseconds(summary: str) -> float:
    noted = re.search(r"([\d.]+) (m?s) of CPU time, .* was not sampled", summary)
    return float(noted[1]) * (1000 if noted[2] == "s" else 1) if noted else 0


def test_each_function_has_the_time_that_the_exact_clock_gives_it() -> None:
    command = [program("sampled_hot_spots"), "timed_exactly"]
    large, small = map(
        float, prof("run", "--sample", "-o", "p.json", "--", *command).stdout.split()
    )
    profile = load("p.json")
    for rounds, exact in ((300, large), (100, small)):
        sampled = milliseconds(profile, function=f"double fixed_work<{rounds}>")
        assert sampled == pytest.approx(exact, rel=0.2)


def test_threads_shorter_than_the_period_are_sampled_or_their_time_is_noted() -> None:
    profile, summary = scene("short_threads")
    sampled = milliseconds(profile, **marked("hot_spots.cpp", "brief"))
    # How often so short a thread meets a tick depends on the scheduler.
    assert sampled > 60 and sampled + noted_milliseconds(summary) == about(600)


def test_the_time_of_a_child_that_cannot_be_sampled_is_noted() -> None:
    static = build("app", "-static")
    profile, summary = sample("sh", "-c", f"{static}; {static}; {static}; true")
    assert noted_milliseconds(summary) == pytest.approx(profile["cpu_ns"] / MS, rel=0.1)
