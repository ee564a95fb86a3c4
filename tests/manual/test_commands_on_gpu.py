"""The manual's commands run as written on a GPU, apart from those that build or benchmark."""

import shutil

import pytest
from follow import PAGES
from harness import BUILD_DIR, require_gpu, tool


def test_every_page_can_be_followed(follow_manual):
    require_gpu(), tool("ncu"), tool("torchrun"), pytest.importorskip("torchvision")
    has_openacc = shutil.which("jacobi_openacc", path=BUILD_DIR / "bin")
    left_out = [] if has_openacc else [r"jacobi_openacc|acc\.nsys-rep"]
    count, faults = follow_manual(PAGES, "launching_program", *left_out)
    assert faults == [] and count >= 70
