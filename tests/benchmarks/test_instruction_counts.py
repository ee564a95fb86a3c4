"""The counts of instructions in the README and the manual are those that Callgrind finds."""

import functools
import os
import platform
import re

import pytest
from harness import BUILD_DIR, SOURCE_DIR, program, run, tool
from overhead_report import COUNTED, counts_of, missed_targets


@pytest.fixture(autouse=True)
def the_manuals_toolchain():
    tool("valgrind")
    macros = run(os.environ["CXX"], "-E", "-dM", "-x", "c++", os.devnull).stdout
    cache = (BUILD_DIR / "CMakeCache.txt").read_text()
    if not (
        "__GNUC__ 12\n" in macros
        and (platform.machine(), platform.libc_ver()) == ("x86_64", ("glibc", "2.36"))
        and "CMAKE_BUILD_TYPE:STRING=Release" in cache
        and "FC" in os.environ
    ):
        pytest.skip("the counts are for a release build with GCC 12 and glibc 2.36 on x86-64")


@functools.cache
def measured(name):
    program(f"{name}_shared")
    return counts_of(str(program(name)))


def stated(page):
    """Each count in a table of the page whose row and column the benchmark has."""
    for table in re.findall(r"(?:^\|.*\n)+", (SOURCE_DIR / page).read_text(), re.MULTILINE):
        titles, _, *rows = (
            [cell.strip() for cell in line.replace("`", "").split("|")[1:-1]]
            for line in table.splitlines()
        )
        for name, *cells in rows:
            for title, cell in zip(titles[1:], cells):
                if title in COUNTED and cell:
                    yield name, title, int(cell.replace(",", ""))


@pytest.mark.parametrize(("page", "least"), [("README.md", 9), ("docs/overhead.md", 75)])
def test_a_page_has_the_measured_counts(page, least):
    counts = list(stated(page))
    assert len(counts) >= least
    if "NVTX3_FUNC_RANGE_IN" not in measured("overhead")["No tool"]:
        pytest.skip("these NVTX headers have no nvtx3.hpp")
    found = [(name, title, round(measured("overhead")[title][name])) for name, title, _ in counts]
    assert counts == found


@pytest.mark.parametrize("name", ["overhead", "overhead_compiled"])
def test_no_count_is_over_its_limit(name):
    assert missed_targets(measured(name)) == []
