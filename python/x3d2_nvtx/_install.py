"""Finds the rest of the wheel, which pip puts into the environment's prefix."""

from pathlib import Path


def installed(relative: str) -> Path:
    """In each of pip's schemes, the prefix is one of the folders above this module."""
    here = Path(__file__).absolute().parent
    for prefix in here.parents:
        if (prefix / relative).exists():
            return prefix / relative
    raise FileNotFoundError(f"{relative} is in no folder above {here}: install x3d2-nvtx again")


def cmake_dir() -> Path:
    """The folder to give CMake as `x3d2_nvtx_DIR`."""
    return installed("share/cmake/x3d2_nvtx")
