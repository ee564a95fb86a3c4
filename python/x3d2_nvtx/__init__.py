"""Reads the profiles of x3d2-prof into pandas, and finds the CMake package of x3d2-nvtx."""

from ._install import cmake_dir
from ._profile import ProfileError, read_profile

__all__ = ["ProfileError", "cmake_dir", "read_profile"]
