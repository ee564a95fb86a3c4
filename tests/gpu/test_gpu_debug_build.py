"""Builds with -G for Turing. Newer GPUs run that too, so it also tests the kernels as they are
compiled for GPUs without asynchronous copies or the tensor kernel's instruction."""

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
TOO_OLD = (
    "matmul: tensor needs a GPU and a build for sm_80 or later, but the code for this GPU is sm_75"
)


@pytest.mark.parametrize("name", ["jacobi", "matmul"])
def test_an_optimised_build_does_not_warn(name):
    assert run(program(name), "--size", 64).stderr == ""


def test_a_debug_build_warns_and_is_right(tmp_path, monkeypatch):
    build = tmp_path / "build"
    run(tool("cmake"), "-S", SOURCE_DIR, "-B", build, *SETTINGS)
    run(tool("cmake"), "--build", build, "-j", os.cpu_count(), "--target", "jacobi", "matmul")
    monkeypatch.setattr(harness, "BUILD_DIR", build)

    for name, size in [("jacobi", 64), ("matmul", 131), ("matmul", 132)]:
        result = run(program(name), "--size", size)
        line, *others = result.stderr.splitlines()
        assert line.startswith(f"{name}: warning: the device code is a debug build (-G)")
        assert others == ([f"{TOO_OLD}; running the other kernels"] if name == "matmul" else [])
    assert "cublas" in result.stdout and "tensor" not in result.stdout
    assert run(program("matmul"), "--kernel", "tensor", status=1).stderr.endswith(f"{TOO_OLD}\n")
    assert_solves(tmp_path, 545, 131, 35, backend="cuda", kernel="blocked")
