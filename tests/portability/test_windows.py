"""The library and the C API on Windows: built with MinGW, and run under Wine."""

import os
import subprocess

import pytest
from harness import SOURCE_DIR, run, tool
from sharing import EITHER_FIRST, EXPECTED, HERE, NVTX_DIR, SETTINGS, ranged

TOOL = {"NVTX_INJECTION64_PATH": "printing_tool.dll"}


def mingw(compiler):
    return tool(f"x86_64-w64-mingw32-{compiler}-posix")


@pytest.fixture(scope="module")
def wine(tmp_path_factory):
    folder = tmp_path_factory.mktemp("windows")
    launcher = tool("wine")
    options = ["-DCMAKE_SYSTEM_NAME=Windows", f"-DNVTX3_ROOT={NVTX_DIR}"]
    options += [f"-DCMAKE_C_COMPILER={mingw('gcc')}", f"-DCMAKE_CXX_COMPILER={mingw('g++')}"]
    run(os.environ["CMAKE"], "-S", HERE / "windows", "-B", folder, *options)
    run(os.environ["CMAKE"], "--build", folder)
    # Without Mono and Gecko, which Wine would offer to download.
    own = {
        "WINEPREFIX": folder / "prefix",
        "WINEDEBUG": "-all",
        "WINEDLLOVERRIDES": "mscoree,mshtml=",
    }
    # Wine's services stay up, or each program would start them anew and wait for them to end. They
    # keep their output open, so it is not captured.
    (folder / "prefix").mkdir()
    for command in ([tool("wineserver"), "--persistent=60"], [launcher, "wineboot", "--init"]):
        unread = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        subprocess.run(command, env=os.environ | own, check=True, **unread)

    def start(*command, **variables):
        result = run(launcher, *command, env=own | variables, cwd=folder)
        ours = [line for line in result.stderr.splitlines() if line.startswith("x3d2-nvtx")]
        return result.stdout.splitlines(), ours

    yield start
    run(tool("wineserver"), "--kill", env=own, status=None)


@pytest.mark.parametrize("arguments", EITHER_FIRST, ids=["program first", "library first"])
def test_an_exe_and_its_dll_share_one_switch_stack_filter_and_window(wine, arguments):
    assert wine("program.exe", *arguments, **TOOL, **SETTINGS) == (EXPECTED, [])


def test_a_c_plugin_that_comes_first_and_is_unloaded(wine):
    each = ["mark from C", "push left open", "thread main", *ranged("main"), "pop left open"]
    assert wine("host.exe", **TOOL) == (["line 4", *each, *each, "mark last", "active"], [])


def test_with_no_tool_and_switched_off(wine):
    assert wine("host.exe") == (["no tool"], [])
    assert wine("host.exe", **TOOL, X3D2_NVTX="Off") == (["disabled"], [])


def test_a_warning_at_exit_comes_once(wine):
    _, warnings = wine("program.exe", **TOOL, X3D2_NVTX_FILTER="-typo")
    assert warnings == ["x3d2-nvtx: the entry '-typo' of X3D2_NVTX_FILTER matched nothing"]


# MinGW's <windows.h> lacks these macros in C++, so this one stands in for Microsoft's.
WINDOWS_H = """#pragma once
#include_next <windows.h>
#define min(a, b) ((a) < (b) ? (a) : (b))
#define max(a, b) ((a) > (b) ? (a) : (b))
#define small char
"""


@pytest.mark.parametrize(
    ("before", "wrong"),
    [
        ("", "defined(min) || defined(max) || defined(small)"),
        ("#include <windows.h>", "!defined(min) || !defined(max) || !defined(small)"),
    ],
    ids=["absent", "present"],
)
def test_min_max_and_small_stay_as_they_were_and_do_no_harm(tmp_path, before, wrong):
    (tmp_path / "windows.h").write_text(WINDOWS_H)
    source = f"""#include <atomic>
        #include <string_view>
        {before}
        #include <x3d2/nvtx.hpp>
        #include <x3d2/nvtx.h>
        #if {wrong}
        #error changed
        #endif
        void f() {{ X3D2_NVTX_QUALIFIED_FUNC_RANGE(); x3d2::nvtx::counter("a", 1); }}"""
    flags = ["-std=c++17", "-DX3D2_NVTX", f"-I{SOURCE_DIR}/include", f"-I{tmp_path}"]
    flags += ["-isystem", NVTX_DIR, "-Wall", "-Werror", "-fsyntax-only"]
    run(mingw("g++"), *flags, "-x", "c++", "-", input=source)


def test_the_compiled_form_brings_in_nothing_of_windows():
    source = """#include <x3d2/nvtx.hpp>
        #include <x3d2/nvtx/fields.hpp>
        enum class level { INFO, ERROR };
        void f() { X3D2_NVTX_RANGE("a", x3d2::nvtx::field{"level", level::ERROR}); }
        #include <winsock2.h>"""
    flags = ["-std=c++17", "-DX3D2_NVTX", "-DX3D2_NVTX_COMPILED", f"-I{SOURCE_DIR}/include"]
    run(mingw("g++"), *flags, "-Wall", "-Werror", "-fsyntax-only", "-x", "c++", "-", input=source)
