"""Programs and libraries as people build them: with lines, without, stripped, gone."""

import os
import shutil
from pathlib import Path

import pytest
from harness import BUILD_DIR, program, run, tool
from profiling import cells, load
from sampled import about, build, marked, milliseconds, sample, scene

LINE = {"function": "in_library", **marked("library.c", "library")}


@pytest.mark.parametrize("flags", ["-g1", "-gdwarf-4 -no-pie", "-g -gsplit-dwarf", "-g -gz"])
def test_each_form_of_debug_information_gives_lines(flags):
    profile, _ = sample(build("app", *flags.split()))
    assert milliseconds(profile, "", **LINE, module=os.path.abspath("app")) == about(200)


def test_debug_information_in_a_file_of_its_own_gives_lines():
    app = build("app", "-g")
    run(tool("objcopy"), "--only-keep-debug", app, "app.debug")
    run(tool("objcopy"), "--strip-all", "--add-gnu-debuglink=app.debug", app)
    assert milliseconds(sample(app)[0], **LINE) == about(200)


def test_without_debug_information_there_are_functions_and_advice():
    profile, summary = sample(build("app"))
    assert milliseconds(profile, function="in_library", file=None, line=None) == about(200)
    assert "app has no source lines. To get them, compile it with -g" in summary
    assert "Hottest line" not in summary


def test_debug_information_under_zstd_gives_lines_or_its_true_cause():
    app = build("app", "-g")
    run(tool("objcopy"), "--compress-debug-sections=zstd", app)
    profile, summary = sample(app)
    has_lines = milliseconds(profile, **LINE) > 0  # From elfutils 0.189.
    assert ("cannot decompress its debug information" in summary) != has_lines
    assert milliseconds(profile, function="in_library") == about(200) and "-g," not in summary


def test_a_stripped_program_has_only_its_module():
    app = build("app", "-s")
    profile, summary = sample(app)
    assert milliseconds(profile, module=app, function=None) == about(200)
    assert cells(summary, "(no symbol)")[-1] == "app" and "do not strip it" in summary


def test_an_unloaded_library_keeps_its_samples_and_the_next_gets_its_own():
    first = build("lib é one.so", "-g", "-shared", "-DNAME=first")
    second = build("two.so", "-g", "-shared", "-DNAME=second")
    profile, _ = scene("plugins", first, "first", second, "second")
    assert milliseconds(profile, module=first, function="first") == about(100)
    assert milliseconds(profile, module=second, function="second") == about(100)


def test_a_program_that_was_rebuilt_since_gets_no_wrong_names():
    app, other = build("app", "-g"), build("other", "-g", "-DNAME=rebuilt")
    profile, summary = sample("sh", "-c", f"{app}; mv {other} {app}")
    assert milliseconds(profile, module=app, function=None) == about(200)
    assert "app have no functions, because that file has changed" in summary


def test_a_program_that_is_overwritten_as_soon_as_it_ends_keeps_its_samples():
    app = build("app", "-g")
    profile, summary = sample("sh", "-c", f"{app}; : > {app}; sleep 0.1")
    assert milliseconds(profile, module=app) == about(200) and "that file has changed" in summary


def test_a_static_program_runs_and_the_summary_says_why_it_has_no_samples():
    profile, summary = sample(build("app", "-static"))
    assert (
        profile["samples"] == [] and "No samples: the program did not load the sampler" in summary
    )


def test_a_program_under_address_sanitizer_runs():
    profile, _ = sample(build("app", "-g", "-fsanitize=address"))
    assert milliseconds(profile, **LINE) == about(200)


def test_the_users_own_preload_stays():
    library = build("own.so", "-g", "-shared")
    profile, _ = scene("lines", env={"LD_PRELOAD": library})
    assert milliseconds(profile, module=library) == about(200)


def test_the_profiler_may_be_installed_under_a_path_with_blanks():
    (recorder,) = BUILD_DIR.glob("lib*/libx3d2-prof-recorder.so")
    for file in (recorder, program("x3d2-prof")):
        folder = Path("my tools") / file.parent.name
        folder.mkdir(parents=True)
        shutil.copy(file, folder)
    command = ["run", "--sample", "-o", "p.json", "--", program("sampled_hot_spots"), "openmp"]
    run("my tools/bin/x3d2-prof", *command)
    assert milliseconds(load("p.json"), "parallel") > 300
