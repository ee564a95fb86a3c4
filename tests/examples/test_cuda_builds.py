"""What the CUDA programs hold, read with cuobjdump. None of this needs a GPU."""

import os
import re

import pytest
from examples.jacobi_model import NO_GPU
from harness import SOURCE_DIR, program, run, tool

KERNELS = {
    "jacobi": ["sweep", "copy_back", "fill", "pack", "blocked_pass"],
    "jacobi_one_file": ["initialise", "update", "copy_back"],
    "matmul": ["naive", "tiled", "tuned", "find_largest", "split", "tensor"],
}

CONSUMER = """
cmake_minimum_required(VERSION 3.25)
project(consumer CUDA)
include("{source}/cmake/package/source_view.cmake")
foreach(name IN ITEMS plain viewed)
  add_library(${{name}} STATIC kernels.cu)
endforeach()
add_library(my::viewed ALIAS viewed)
x3d2_nvtx_enable_source_view(my::viewed)

add_library(separable SHARED kernels.cu)
set_target_properties(separable PROPERTIES CUDA_SEPARABLE_COMPILATION ON)
x3d2_nvtx_enable_source_view(separable)
"""
TWO_KERNELS = """
extern "C" __global__ void first(float* x) { x[threadIdx.x] += 1; }
extern "C" __global__ void second(float* x) { x[threadIdx.x] *= 3; }
void launch(float* x) { first<<<1, 1>>>(x); second<<<1, 1>>>(x); }
"""


def machine_code(binary):
    """Maps each (architecture, kernel) in a binary to whether a line table refers to it."""
    found = {}
    for image in run(tool("cuobjdump"), "-elf", binary).stdout.split("Fatbin elf code:")[1:]:
        architecture = re.search(r"arch = sm_(\d+)", image)[1]
        tables = re.findall(r"^\.section\s+\.rela?\.debug_line\s.*\n((?:.+\n)*)", image, re.M)
        for kernel in re.findall(r"PROGBITS .* \.text\.(\S+)", image):
            found[int(architecture), kernel] = kernel in "".join(tables).split()
    return found


@pytest.mark.parametrize("name", KERNELS)
def test_every_kernel_has_a_line_table_for_every_architecture(name):
    code = machine_code(program(name))
    assert [entry for entry, has_lines in code.items() if not has_lines] == []

    architectures = {architecture for architecture, _ in code}
    for architecture in architectures:
        for kernel in KERNELS[name]:
            assert any(built == architecture and kernel in symbol for built, symbol in code)
    if os.environ.get("X3D2_NVTX_CUDA_ARCHITECTURES") == "all-major":
        codes = run(os.environ["CUDACXX"], "--list-gpu-code").stdout
        supported = {int(number) for number in re.findall(r"sm_(\d+)", codes)}
        assert min(supported) in architectures
        assert {each // 10 for each in architectures} == {each // 10 for each in supported}


def test_source_view_changes_only_the_target_it_is_given(tmp_path):
    (tmp_path / "CMakeLists.txt").write_text(CONSUMER.format(source=SOURCE_DIR))
    (tmp_path / "kernels.cu").write_text(TWO_KERNELS)
    settings = ["-DCMAKE_BUILD_TYPE=Release", "-DCMAKE_CUDA_ARCHITECTURES=80"]
    run(tool("cmake"), ".", *settings, cwd=tmp_path)
    run(tool("cmake"), "--build", ".", "-j", 2, cwd=tmp_path)
    expected = {"libplain.a": False, "libviewed.a": True, "libseparable.so": True}
    for library, has_lines in expected.items():
        code = machine_code(tmp_path / library)
        assert code == {(80, "first"): has_lines, (80, "second"): has_lines}, library


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("", "cannot use a GPU: "),
        ("1e3 +5", "cannot use a GPU: "),
        ("2", "SIZE must be a whole number from 3 to 500000, not '2'"),
        ("16k", "SIZE must be"),
        ("nan", "SIZE must be"),
        ("64 1.5", "ITERATIONS must be"),
        ("3 1 1", "usage: "),
    ],
)
def test_the_one_file_solver_says_why_it_cannot_run(arguments, cause):
    result = run(program("jacobi_one_file"), *arguments.split(), env=NO_GPU, status=1)
    assert result.stderr.startswith(f"jacobi_one_file: {cause}") and result.stdout == ""


def test_matmul_without_a_gpu():
    result = run(program("matmul"), env=NO_GPU, status=1)
    assert result.stderr.startswith("matmul: no GPU: ") and result.stdout == ""


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--size 0", "'0' is not a whole number from 1"),
        ("--size 3e9", "--size"),
        ("--m 4 --n 4", "--k"),
        ("--size 4 --m 4 --n 4 --k 4", "excludes"),
        ("--repeat 0", "--repeat"),
        ("--kernel best", "naive,tiled,tuned,tensor,cublas,all"),
    ],
)
def test_matmul_refuses_bad_options(options, cause):
    [line] = run(program("matmul"), *options.split(), status=2).stderr.splitlines()
    assert cause in line
