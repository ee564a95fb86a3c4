"""Prints where this package's files are."""

import argparse

from ._install import cmake_dir

parser = argparse.ArgumentParser("python -m x3d2_nvtx", description=__doc__)
parser.add_argument(
    "--cmake-dir", action="store_true", required=True, help="print the folder for x3d2_nvtx_DIR"
)
parser.parse_args()
try:
    print(cmake_dir())
except FileNotFoundError as error:
    parser.exit(1, f"{error}\n")
