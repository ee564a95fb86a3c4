"""A plugin unloads, and leaves nothing behind however often that happens."""

import functools
import json
import os

import pytest
from harness import SOURCE_DIR, program, run, tool
from prof.profiling import rows
from sharing import HERE, NVTX_DIR

HEADERS = ["-std=c++17", "-O1", f"-I{SOURCE_DIR}/include", f"-I{NVTX_DIR}"]
FORMS = {
    "header-only": [],
    "compiled": ["-DX3D2_NVTX_COMPILED", "-include", "x3d2/nvtx/implementation.hpp"],
}
PLUGIN = """#include <x3d2/nvtx.hpp>
#include <x3d2/nvtx/fields.hpp>
extern "C" __attribute__((visibility("default"))) void step() { BODY }
"""
RANGE = 'X3D2_NVTX_RANGE("step", x3d2::nvtx::field{"path", "a"});'
MOST_GROWTH_KIB = 256  # a leak of 16 bytes for each of 17,000 loads is more


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("plugins")

    @functools.cache
    def build(compiler, *flags, source=None):
        target = folder / str(len(list(folder.iterdir())))
        inputs = [HERE / "reloading_host.cpp"] if source is None else ["-x", "c++", "-"]
        run(compiler, *HEADERS, *flags, *inputs, "-o", target, "-pthread", "-ldl", input=source)
        return target

    return build


def plugin(built, compiler, body, *flags):
    flags = ["-DX3D2_NVTX", "-shared", "-fPIC", "-fvisibility=hidden", *flags]
    return built(tool(compiler), *flags, source=PLUGIN.replace("BODY", body))


def test_one_with_no_range_unloads(built):
    assert run(built(os.environ["CXX"]), plugin(built, "g++", ""), 1).stdout != "still loaded\n"


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("recorded", [False, True], ids=["no tool", "x3d2-prof"])
def test_memory_stays_flat_in_a_host_with_no_ranges(built, form, recorded):
    profiler = [program("x3d2-prof"), "run", "--"] if recorded else []
    command = [built(os.environ["CXX"]), plugin(built, "clang++", RANGE, *FORMS[form]), 17000]
    result = run(*profiler, *command, env={"X3D2_NVTX_FILTER": "*"})
    assert int(result.stdout.split()[0]) < MOST_GROWTH_KIB


def test_a_range_may_outlive_one_that_shares_nothing_with_its_host(built):
    handed = "x3d2::nvtx::async_range*"
    body = f"""}} extern "C" __attribute__((visibility("default"))) {handed} start() {{
        return new x3d2::nvtx::async_range{{x3d2::nvtx::domain{{"io"}}, "request"}};"""
    host = f"""#include <x3d2/nvtx.hpp>
        int main(int, char** argv) {{
          X3D2_NVTX_MARK("first");
          void* const plugin = dlopen(argv[1], RTLD_NOW);
          auto* const range = reinterpret_cast<{handed} (*)()>(dlsym(plugin, "start"))();
          dlclose(plugin);
          delete range;
        }}"""
    command = [built(os.environ["CXX"], "-DX3D2_NVTX", source=host), plugin(built, "clang++", body)]
    result = run(program("x3d2-prof"), "run", "--", *command)
    assert "request@io" in result.stderr and "open" not in result.stderr


@pytest.mark.parametrize("compiler", ["g++", "clang++"])
def test_it_uses_up_no_call_sites_of_an_annotated_host(built, tmp_path, compiler):
    exported = "-Wl,--export-dynamic-symbol=x3d2_nvtx_process_v1"
    host = built(os.environ["CXX"], "-DX3D2_NVTX", exported)
    profiler = [program("x3d2-prof"), "run", "-o", tmp_path / "run.json", "--"]
    result = run(*profiler, host, plugin(built, compiler, RANGE), 17000)
    assert int(result.stdout.split()[0]) < MOST_GROWTH_KIB and "x3d2-nvtx" not in result.stderr
    found = rows(json.loads((tmp_path / "run.json").read_text()))
    assert found["step"]["count"] == 17000 + 17000 // 8
    assert found["last"]["values"]["unit"] == "bytes"
