"""The manual's code compiles, and its links lead somewhere."""

import os
import re

import pytest
from consuming import NVTX_DIR
from harness import SOURCE_DIR, run

PAGES = [SOURCE_DIR / "README.md", *sorted(SOURCE_DIR.glob("docs/*.md"))]


def blocks(language):
    pattern = re.compile(rf"^```{language}\n(.*?)^```", re.DOTALL | re.MULTILINE)
    return [
        pytest.param(block, id=f"{page.stem}-{index}")
        for page in PAGES
        for index, block in enumerate(pattern.findall(page.read_text()))
    ]


def check(compiler, language, source):
    flags = [f"-I{SOURCE_DIR}/include", "-isystem", NVTX_DIR, "-DX3D2_NVTX", "-Wall", "-Werror"]
    run(*compiler, *flags, "-fsyntax-only", "-x", language, "-", input=source)


@pytest.mark.parametrize("source", blocks("cpp"))
def test_cxx_snippets_compile(source):
    check([os.environ["CXX"], "-std=c++17"], "c++", source)


@pytest.mark.parametrize("source", blocks("c"))
def test_c_snippets_compile(source):
    check([os.environ["CC"], "-std=c99"], "c", source)


@pytest.mark.parametrize("source", blocks("fortran"))
def test_fortran_snippets_compile(source, tmp_path):
    compiler = os.environ.get("FC") or pytest.skip("no Fortran compiler")
    (tmp_path / "snippet.f90").write_text(source)
    sources = [SOURCE_DIR / "bindings/m_nvtx.F90", "snippet.f90"]
    run(compiler, "-std=f2008", "-DX3D2_NVTX", "-c", *sources, cwd=tmp_path)


def test_the_readme_begins_with_the_quickstart():
    first = blocks("cpp")[0].values[0]
    assert first == (SOURCE_DIR / "examples/quickstart/quickstart.cpp").read_text()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            anchors = [re.sub(r"[^\w\- ]", "", text).lower().replace(" ", "-") for text in headings]
            assert anchor in anchors, f"{path}#{anchor}"
