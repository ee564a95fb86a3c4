"""Builds with -G for Turing. Newer GPUs run that too, so it also tests the kernels as they are
compiled for GPUs without asynchronous copies."""

import os

import harness
import pytest
from examples.jacobi_model import assert_solves
from harness import SOURCE_DIR, program, run, tool

SETTINGS = [
    "-DCMAKE_BUILD_TYPE=Debug",
    "-DCMAKE_CUDA_FLAGS=-G",
    "-DCMAKE_CUDA_ARCHITECTURES=75",
    "-DX3D2_NVTX_BUILD_TESTS=OFF",
    "-DX3D2_NVTX_BUILD_TOOLS=OFF",
    "-DX3D2_NVTX_WITH_FORTRAN=OFF",
]


@pytest.mark.parametrize("name", ["jacobi", "matmul"])
def test_an_optimised_build_does_not_warn(name):
    assert run(program(name), "--size", 64).stderr == ""


def test_a_debug_build_warns_and_is_right(tmp_path, monkeypatch):
    build = tmp_path / "build"
    run(tool("cmake"), "-S", SOURCE_DIR, "-B", build, *SETTINGS)
    run(tool("cmake"), "--build", build, "-j", os.cpu_count(), "--target", "jacobi", "matmul")
    monkeypatch.setattr(harness, "BUILD_DIR", build)

    for name, size in [("jacobi", 64), ("matmul", 131), ("matmul", 132)]:
        [line] = run(program(name), "--size", size).stderr.splitlines()
        assert line.startswith(f"{name}: warning: the device code is a debug build (-G)")
    assert_solves(tmp_path, 345, 131, 25, backend="cuda", kernel="blocked")
