"""Fits the tests to the `prof-asan` preset, which instruments x3d2-prof and the programs."""

import os

import pytest

FLAGS = os.environ.get("SANITIZE", "").split()  # The preset sets it.

# Beginnings of the names of the tests that only the default preset runs, by the reason.
LEFT_OUT = {
    "The sanitizers need address space, descriptors and a handler for SIGSEGV": [
        "test_a_profile_too_large_for_the_memory",
        "test_without_memory_the_profile_is_incomplete",
        "test_errno_handlers_and_the_signal_mask",
        "test_a_sudden_end_loses_nothing[raise 11",
    ],
    "They have an alternate stack of their own, and need more than a tiny one": [
        "test_a_program_keeps_its_alternate_stack",
        "test_a_stack_with_no_room_for_a_signal_is_sampled[small_fiber",
    ],
    "GCC 12's allocator for them may be locked for ever in the child of a threaded program": [
        "test_forks_among_busy_threads_do_not_hang",
    ],
    "Their own code is sampled, and their qsort compares each pair once more": [
        "test_without_debug_information_there_are_functions",
        "test_threads_shorter_than_the_period",
        "test_stacks_pass_through_callbacks",
    ],
    "The preset builds neither the examples nor Fortran": [
        "test_the_hot_line_of_the_cpu_jacobi",
        "test_fortran_procedures_have_their_names",
        "test_fortran_has_its_callers",
    ],
    "They are slow, and others run the same code": [
        "test_names_past_the_limit_are_folded",
        "test_paths_past_the_limit_are_folded",
        "test_report_can_read_a_busy_program",
        "test_report_finds_the_profile_at_every_moment",
        "test_ended_processes_are_folded_in_and_removed",
    ],
}


def pytest_collection_modifyitems(config, items):
    names = tuple(name for group in LEFT_OUT.values() for name in group) if FLAGS else ()
    config.hook.pytest_deselected(items=[item for item in items if item.name.startswith(names)])
    items[:] = [item for item in items if not item.name.startswith(names)]


@pytest.fixture(autouse=True)
def no_sanitizer_reports(tmp_path_factory, monkeypatch):
    """A report fails the test, even from a process whose status nobody checks."""
    if not FLAGS:
        yield
        return
    logs = tmp_path_factory.mktemp("sanitizers")
    # Python, shells and launchers are not instrumented, and load the runtime with the recorder.
    options = f"verify_asan_link_order=0:exitcode=99:log_path={logs}/log"
    monkeypatch.setenv("ASAN_OPTIONS", options)
    monkeypatch.setenv("UBSAN_OPTIONS", f"print_stacktrace=1:exitcode=99:log_path={logs}/log")
    monkeypatch.setenv("HWLOC_PLUGINS_PATH", str(logs))  # Those that MPICH would load leak.
    yield
    for text in (log.read_text(errors="replace") for log in logs.iterdir()):
        if "ERROR" in text or "runtime error" in text:
            pytest.fail(text, pytrace=False)
