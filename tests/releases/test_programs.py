"""Programs that were written against a release work with today's source.

A program lists the events that it must send in comments that begin with `=>`, in order. Events are
separated by semicolons, and their attributes by commas. `here` means the comment's own line.

To check a release's programs against that release, set LIBRARY_SOURCE to a checkout of it and
choose them with `-k`.
"""

import os
import re
from pathlib import Path

import pytest
from harness import SOURCE_DIR, run
from spying import Spied

CMAKE = os.environ.get("CMAKE", "cmake")
PROJECT = Path(__file__).with_name("programs")
SOURCES = sorted(path for path in PROJECT.glob("*/*") if path.suffix in (".cpp", ".c", ".f90"))
BUILDS = {
    "on": ["-DX3D2_NVTX=ON"],
    "off": ["-DX3D2_NVTX=OFF"],
    # The one thing that a file needs to change: this form does not include <string_view> for it.
    "compiled": ["-DCXX_LIBRARY=x3d2::nvtx_compiled", "-DCXX_OPTIONS=-include;string_view"],
}


def target_of(source):
    return f"{source.parent.name}-{source.stem}-{source.suffix[1:]}"


@pytest.fixture(scope="module")
def build(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("build")
    options = [
        f"-DLIBRARY_SOURCE={os.environ.get('LIBRARY_SOURCE', SOURCE_DIR)}",
        f"-DNVTX3_ROOT={os.environ['NVTX3_INCLUDE_DIR']}",
        f"-DCMAKE_CXX_STANDARD={os.environ['CXX_STANDARD']}",
        "-DCMAKE_BUILD_TYPE=RelWithDebInfo",
        "-DCMAKE_CXX_FLAGS_RELWITHDEBINFO=-O0",
    ]
    run(CMAKE, "-S", PROJECT, "-B", folder, *options, *BUILDS[request.param])
    return folder, request.param != "off"


def expected_events(source):
    for number, line in enumerate(source.read_text().splitlines(), 1):
        if comment := re.search(r"(?://|!) => (.*)", line):
            for event in comment[1].split("; "):
                yield event.replace(", here", f", at={source.name}:{number}")


def described(text, event, expected):
    """In the comments' form. What every event has is given only if it is expected."""
    always = {
        "category": event.category.lstrip("0"),
        "payload": event.payload,
        "unit": ["", "bytes", "flops"][int(event.unit)],
    }
    if_expected = {
        "color": f"{int(event.color):08x}",
        "category_name": event.category_name,
        "thread_name": event.thread_name,
        "at": f"{Path(event.file).name}:{event.line}",
    }
    shown = {key: value for key, value in always.items() if value}
    shown |= {key: value for key, value in if_expected.items() if f", {key}=" in expected}
    return ", ".join([text, *(f"{key}={value}" for key, value in shown.items())])


CASES = [(way, s) for way in BUILDS for s in SOURCES if way != "compiled" or s.suffix == ".cpp"]


@pytest.mark.parametrize(
    ("build", "source"),
    CASES,
    indirect=["build"],
    scope="module",
    ids=[f"{way}-{target_of(s)}" for way, s in CASES],
)
def test_program(build, source):
    folder, compiled_in = build
    if source.suffix == ".f90" and "FC" not in os.environ:
        pytest.skip("no Fortran compiler")
    run(CMAKE, "--build", folder, "--target", target_of(source))
    program = folder / "bin" / target_of(source)
    assert run(program).stderr == ""
    if source.stem == "spy":  # It has a spy of its own, and has checked the events itself.
        return
    assert run(program, env={"X3D2_NVTX": "0"}).stderr == ""

    expected = list(expected_events(source))
    assert expected
    seen = Spied(program)
    padded = expected + [""] * len(seen.lines)
    assert list(map(described, seen.lines, seen.events, padded)) == expected * compiled_in
    assert seen.stderr == ""
