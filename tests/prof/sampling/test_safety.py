"""The sampler leaves the program as it was. Each scene fails by itself if it is disturbed."""

import os
import shutil
import signal

import pytest
from harness import program
from profiling import cells, kill_everything, load, prof, running, wait_until
from sampled import about, build, milliseconds, sample

YIELDED = "No samples from sampled_undisturbed once it used SIGURG itself"


def undisturbed(*words, **options):
    return sample(program("sampled_undisturbed"), *words, **options)


def test_no_sleep_read_or_poll_is_cut_short():
    profile, _ = undisturbed("system_calls")
    assert milliseconds(profile, module="[kernel]") > 100
    assert milliseconds(profile, module=str(program("sampled_undisturbed"))) > 0


def test_no_sample_waits_behind_a_mask_to_end_a_later_wait():
    profile, summary = undisturbed("blocked_then_waiting")
    assert milliseconds(profile, function="after") == about(100) and YIELDED not in summary


def test_children_and_new_programs_are_sampled_and_inherit_no_timer():
    profile, _ = undisturbed("fork_and_exec")
    times = [milliseconds(profile, function=name) for name in ("before", "in_child", "after")]
    assert times == [about(100), about(200), about(100)]


def test_samples_inside_malloc_the_loader_and_cancelled_threads_do_no_harm():
    profile, _ = undisturbed("locks", build("plugin.so", "-shared"), timeout=120)
    assert milliseconds(profile) > 250


def test_samples_among_exceptions_and_forks_do_no_harm():
    profile, _ = undisturbed("exceptions_and_forks", build("plugin.so", "-shared"), timeout=120)
    assert milliseconds(profile) > 400


@pytest.mark.parametrize("scene", ["small_thread", "small_fiber"])
def test_a_stack_with_no_room_for_a_signal_is_sampled(scene):
    assert milliseconds(undisturbed(scene)[0], function="after") == about(100)


def test_a_program_keeps_its_alternate_stack_and_no_sample_overflows_it():
    profile, _ = undisturbed("own_signal_stack")
    times = [milliseconds(profile, function=name) for name in ("before", "in_child", "after")]
    assert times == [about(100), 0, about(100)]


def test_a_program_keeps_sigprof_and_its_timer_and_is_sampled_as_well():
    profile, _ = undisturbed("profiling_timer")
    assert milliseconds(profile, function="after") == about(100)


def test_a_program_that_resets_its_signals_is_still_sampled():
    profile, _ = undisturbed("resets_signals")
    assert milliseconds(profile, function="after") == about(100)


@pytest.mark.parametrize(
    "words",
    [
        "own_sigwait",
        *(f"own_handler {f}" for f in ("sigaction", "signal", "__sysv_signal", "sigset")),
    ],
)
def test_a_program_that_uses_the_samplers_signal_keeps_it(words):
    profile, summary = undisturbed(*words.split())
    assert milliseconds(profile, function="before") == about(100)
    assert milliseconds(profile, function="after") == 0 and YIELDED in summary


def test_a_program_that_starts_with_the_signal_blocked_keeps_it():
    def block():
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGURG])

    profile, summary = sample(build("app"), preexec_fn=block)
    assert profile["samples"] == [] and "No samples from app once it used SIGURG" in summary


def test_threads_that_get_no_timer_run_and_the_summary_says_why():
    profile, summary = sample("bash", "-c", f"ulimit -i 0; {build('app')}")
    assert milliseconds(profile, function="in_library") == 0 and "`ulimit -i`" in summary


def test_samples_survive_a_kill_of_the_program():
    with running([program("sampled_hot_spots"), "hang"], "--sample") as profiler:
        os.kill(profiler.pid, signal.SIGTERM)
        profiler.wait()
    assert milliseconds(load("p.json"), "step") == about(200)
    assert os.listdir() == ["p.json"]


def test_samples_survive_the_removal_of_the_live_folder():
    with running([program("sampled_hot_spots"), "hang"], "--sample") as profiler:
        shutil.rmtree("p.json.live")
        os.kill(profiler.pid, signal.SIGTERM)
        profiler.wait()
    assert milliseconds(load("p.json"), "step") == about(200)


def test_samples_can_be_read_during_the_run_and_after_a_kill_of_the_profiler_too():
    def sampled_in_step():
        summary = prof("report", "p.json.live").stdout
        return float(cells(summary[summary.index("CPU samples") :], "step")[0][:-3])

    with running([program("sampled_hot_spots"), "hang"], "--sample") as profiler:
        assert sampled_in_step() == about(200)
        wait_until(lambda: "\n  hang " in prof("report", "p.json.live").stdout)
        kill_everything(profiler, "p.json.live")
    assert sampled_in_step() == about(200)
