import json
import random

import pytest
from examples.jacobi_model import flags
from harness import program, run, tool

KERNELS = ["naive", "tiled", "tuned", "tensor", "cublas"]
SHAPES = [(1, 1, 1), (1, 4, 4), (33, 31, 7), (129, 132, 12), (128, 128, 8), (127, 129, 1001)]
SHAPES += [(1, 1, 100_000), (2_200_000, 3, 5), (3, 2_200_000, 4), (1100, 1300, 1004)]
SHAPES += [(2047, 2045, 77), (16385, 16390, 33)]  # large blocks of `tuned`; four panels of `tensor`
SHAPES += [tuple(random.Random(seed).sample(range(1, 700), 3)) for seed in range(5)]


@pytest.mark.parametrize(("m", "n", "k"), SHAPES)
def test_any_shape(m, n, k):
    output = run(program("matmul"), "--json", *flags(m=m, n=n, k=k, repeat=2)).stdout
    results = [json.loads(line) for line in output.splitlines()]
    assert [result["kernel"] for result in results] == KERNELS
    for result in results:
        assert list(result) == ["kernel", "seconds", "tflops", "relative_error"]
        assert 0 < result["relative_error"] < (1e-5 if k < 2000 else 1e-4)
        assert result["tflops"] == pytest.approx(2e-12 * m * n * k / result["seconds"])


def test_tensor_is_as_accurate_as_cublas():
    output = run(program("matmul"), "--json", "--repeat", 1).stdout
    errors = {
        each["kernel"]: each["relative_error"] for each in map(json.loads, output.splitlines())
    }
    assert errors["tensor"] <= errors["cublas"]


def test_too_little_memory():
    assert "too little GPU memory" in run(program("matmul"), "--size", 2e9, status=1).stderr


@pytest.mark.parametrize(
    ("body", "complaint"),
    [
        ("0", "cublas left value 0 of C unwritten"),
        ('((gemm*)dlsym(RTLD_NEXT, "cublasSgemm_v2"))(ARGUMENTS(k - 1))', "cublas is wrong by"),
    ],
)
def test_the_check_catches_a_faulty_kernel(tmp_path, body, complaint):
    """Stands in for cuBLAS, which runs after kernels that have left the right answer in C."""
    (tmp_path / "faulty.c").write_text(f"""
        #define _GNU_SOURCE
        #include <dlfcn.h>
        #define PARAMETERS void* h, int ta, int tb, int m, int n, int k, void* alpha, void* a, \\
                           int lda, void* b, int ldb, void* beta, void* c, int ldc
        #define ARGUMENTS(k) h, ta, tb, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc
        typedef int gemm(PARAMETERS);
        int cublasSgemm_v2(PARAMETERS) {{ return {body}; }}
    """)
    run(tool("cc"), "-shared", "-fPIC", "faulty.c", "-o", "faulty.so", "-ldl", cwd=tmp_path)
    faulty = {"LD_PRELOAD": tmp_path / "faulty.so"}
    assert complaint in run(program("matmul"), "--size", 300, env=faulty, status=1).stderr
