"""An installed and then moved package: find_package, pkg-config and the plain compiler line."""

import os
import shutil

import pytest
from consuming import (
    NO_NVTX,
    NVTX_DIR,
    WITH_NVTX,
    build,
    configure,
    copy_project,
    from_manual,
    link_line,
)
from harness import BUILD_DIR, SOURCE_DIR, run, tool
from spying import Spied


def test_no_installed_text_names_where_it_was_built(prefix):
    package_files = [*prefix.rglob("*.cmake"), *prefix.rglob("*.pc")]
    assert len(package_files) > 4
    for text in (path.read_text() for path in package_files):
        if not NVTX_DIR.startswith(f"{BUILD_DIR}/"):  # a fetched copy is installed instead
            text = text.replace(NVTX_DIR, "")
        assert str(SOURCE_DIR) not in text and str(BUILD_DIR) not in text


def test_switched_on_with_the_spy(prefix, tmp_path):
    project = copy_project("tests/package/cxx", tmp_path / "consumer")
    configure(project, CMAKE_PREFIX_PATH=prefix, **WITH_NVTX)
    assert "bindings" not in build(project)
    assert run(project / "out/app").stdout == "no tool\n"
    build(project, "solver_test")
    assert run(project / "out/solver_test").stdout == "1 passed"
    other_tool = {"NVTX_INJECTION64_PATH": "libother.so"}
    assert "another tool" in run(project / "out/solver_test", env=other_tool, status=1).stdout


def test_the_compiled_form(prefix, tmp_path):
    project = copy_project("tests/package/cxx", tmp_path / "consumer")
    configure(project, CMAKE_PREFIX_PATH=prefix, FORM="nvtx_compiled", **WITH_NVTX)
    assert "bindings/implementation.cpp" in build(project, "solver_test")
    assert run(project / "out/app").stdout == "no tool\n"
    assert run(project / "out/solver_test").stdout == "1 passed"


@pytest.mark.parametrize("form", ["nvtx", "nvtx_compiled"])
def test_switched_off_with_no_nvtx(prefix, tmp_path, form):
    project = copy_project("tests/package/cxx", tmp_path / "consumer")
    configure(project, CMAKE_PREFIX_PATH=prefix, X3D2_NVTX="OFF", FORM=form, **NO_NVTX)
    build(project, "solver_test")
    assert run(project / "out/app").stdout == "compiled out\n"
    assert "built without NVTX" in run(project / "out/solver_test", status=1).stdout


@pytest.mark.parametrize("switch", ["ON", "OFF"])
def test_a_c_project_keeps_its_linker(prefix, tmp_path, switch):
    project = copy_project("tests/package/c", tmp_path / "c", "c_program.c", "functions_library.c")
    nvtx = WITH_NVTX if switch == "ON" else NO_NVTX
    configure(project, CMAKE_PREFIX_PATH=prefix, X3D2_NVTX=switch, **nvtx)
    commands = build(project)
    for program in ("app", "instrumented"):
        assert f"{os.environ['CC']} " in link_line(commands, program)
    assert "c++" not in link_line(commands, "app")
    assert Spied(project / "out/app").stdout == ("1 3" if switch == "ON" else "0 0")
    calls = "library_entry { library_helper { } }" if switch == "ON" else ""
    assert Spied(project / "out/instrumented").outline("functions") == calls


@pytest.mark.parametrize("marker", ["plain compiler line", "pkg-config line", "compiled lines"])
def test_the_documented_line_without_cmake(prefix, tmp_path, marker):
    tool("pkg-config")
    shutil.copy(SOURCE_DIR / "examples/quickstart/quickstart.cpp", tmp_path / "app.cpp")
    env = {"PREFIX": prefix, "NVTX": NVTX_DIR, "PKG_CONFIG_PATH": prefix / "share/pkgconfig"}
    run("sh", "-ec", from_manual("docs/install.md", marker), env=env, cwd=tmp_path)
    assert Spied(tmp_path / "app").lines.count("push write@io") == 10


def test_the_documented_meson_project(prefix, tmp_path):
    shutil.copy(SOURCE_DIR / "examples/quickstart/quickstart.cpp", tmp_path / "app.cpp")
    (tmp_path / "meson.build").write_text(from_manual("docs/install.md", "meson.build"))
    tool("meson")
    env = {"PREFIX": prefix}
    run("sh", "-ec", from_manual("docs/install.md", "meson commands"), env=env, cwd=tmp_path)
    assert Spied(tmp_path / "build/app").lines.count("push write@io") == 10
    assert "x3d2_nvtx_process_v1" in run(tool("nm"), "-D", tmp_path / "build/app").stdout


def test_each_installed_source_file_names_its_licence(prefix):
    files = [path for path in prefix.rglob("*") if path.is_file()]
    others = ("bin", "lib", "lib64", "doc", "third-party")
    sources = [path for path in files if not set(path.relative_to(prefix).parts) & set(others)]
    assert len(sources) > 60
    unnamed = [
        path.name
        for path in sources
        if "SPDX-License-Identifier: BSD-3-Clause" not in path.read_text()[:100]
    ]
    assert unnamed == []
