"""Modules of other releases, of the other form or on libc++ share one state with ours."""

import functools
import os
import tarfile

import pytest
from harness import SOURCE_DIR, run, tool
from sharing import EITHER_FIRST, EXPECTED, HERE, NVTX_DIR, SETTINGS
from spying import Spied

RELEASES = ["1.0.0", "1.1.0"]
PAIRS = [("current", other) for other in [*RELEASES, "compiled"]] + [("compiled", RELEASES[-1])]
PAIRS += [pair[::-1] for pair in PAIRS] + [("compiled", "compiled")]


@pytest.fixture(scope="module")
def compiled(tmp_path_factory):
    folder = tmp_path_factory.mktemp("objects")
    headers = dict.fromkeys(["current", "compiled"], SOURCE_DIR / "include")
    for release in RELEASES:
        with tarfile.open(HERE / f"headers-{release}.tar.gz") as archive:
            archive.extractall(folder / release)
        headers[release] = folder / release / "include"

    @functools.cache
    def compile_file(name, release):
        target = folder / f"{name}-{release}.o"
        flags = ["-std=c++17", "-fPIC", "-DX3D2_NVTX", f"-I{headers[release]}", f"-I{NVTX_DIR}"]
        if release == "compiled":
            flags += ["-DX3D2_NVTX_COMPILED", "-include", "x3d2/nvtx/implementation.hpp"]
        run(os.environ["CXX"], *flags, "-c", HERE / f"{name}.cpp", "-o", target)
        return target

    return compile_file


def check(program_object, library, folder):
    run(os.environ["CXX"], program_object, library, "-o", folder / "app", "-pthread", "-ldl")
    for arguments in EITHER_FIRST:
        seen = Spied(folder / "app", *arguments, env=SETTINGS)
        assert (seen.lines, seen.stderr) == (EXPECTED, "")


@pytest.mark.parametrize("linkage", ["shared", "static"])
@pytest.mark.parametrize(("program", "library"), PAIRS)
def test_two_releases_or_forms(compiled, tmp_path, program, library, linkage):
    linked = compiled("library", library)
    if linkage == "shared":
        run(os.environ["CXX"], "-shared", linked, "-o", linked := tmp_path / "library.so")
    check(compiled("program", program), linked, tmp_path)


@pytest.mark.parametrize("program", ["current", RELEASES[0]])
def test_a_library_on_libcxx(compiled, tmp_path, program):
    clang = [tool("clang++"), "-std=c++17", "-stdlib=libc++"]
    if run(*clang, "-E", "-x", "c++", "-", input="#include <version>", status=None).returncode:
        pytest.skip("libc++ is not installed")
    flags = ["-shared", "-fPIC", "-DX3D2_NVTX", f"-I{SOURCE_DIR}/include", f"-I{NVTX_DIR}"]
    run(*clang, *flags, HERE / "library.cpp", "-o", tmp_path / "library.so")
    check(compiled("program", program), tmp_path / "library.so", tmp_path)


def test_nvtxs_tables_merge_with_those_of_a_plain_user_under_thin_lto(tmp_path):
    (tmp_path / "plain.cpp").write_text("""#include <nvtx3/nvToolsExt.h>
        #if __has_include(<nvtx3/nvToolsExtCounters.h>)
        #include <nvtx3/nvToolsExtCounters.h>
        #endif
        void plain() { nvtxMarkA("plain"); }""")
    (tmp_path / "ours.cpp").write_text("""#include <x3d2/nvtx.hpp>
        void plain();
        int main() { plain(); x3d2::nvtx::counter("ours", 1); }""")
    flags = ["-std=c++17", "-O2", "-flto=thin", "-DX3D2_NVTX", f"-I{SOURCE_DIR}/include"]
    run(tool("clang++"), *flags, f"-I{NVTX_DIR}", "plain.cpp", "ours.cpp", "-ldl", cwd=tmp_path)
    assert Spied(tmp_path / "a.out").lines == ["mark plain", "mark ours"]
