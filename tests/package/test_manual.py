"""The manual's code compiles, and its links lead somewhere."""

import os
import re

import pytest
from consuming import NVTX_DIR, from_manual
from harness import SOURCE_DIR, run

PAGES = [SOURCE_DIR / "README.md", *sorted(SOURCE_DIR.glob("docs/*.md"))]


def blocks(language):
    """Those that are whole files. An excerpt says where it is from, in a comment before it."""
    pattern = re.compile(rf"(?<!-->\n)^```{language}\n(.*?)^```", re.DOTALL | re.MULTILINE)
    return [
        pytest.param(block, id=f"{page.stem}-{index}")
        for page in PAGES
        for index, block in enumerate(pattern.findall(page.read_text()))
    ]


def check(compiler, language, source):
    flags = [f"-I{SOURCE_DIR}/include", "-isystem", NVTX_DIR, "-DX3D2_NVTX", "-Wall", "-Werror"]
    run(*compiler, *flags, "-fsyntax-only", "-x", language, "-", input=source)


def require_toolkit(source):
    if "nvtx/cuda.hpp" in source and not os.path.exists(f"{NVTX_DIR}/cuda.h"):
        pytest.skip("NVTX is not that of a CUDA Toolkit")


def test_both_columns_of_the_nvtx3_table_compile():
    page = (SOURCE_DIR / "docs/api.md").read_text().partition("## Coming from nvtx3.hpp")[2]
    source = from_manual("docs/api.md", "declarations for the table")
    require_toolkit(source)
    rows = [line.split(" | ")[1:] for line in page.splitlines() if line.startswith("| ")][1:]
    snippets = [code for _, ours in rows for code in re.findall("`(.*?)`", ours)]
    if os.path.exists(f"{NVTX_DIR}/nvtx3/nvtx3.hpp"):
        source += "#include <nvtx3/nvtx3.hpp>\n"
        snippets += [theirs.strip("`") for theirs, _ in rows]
    assert len(snippets) > 20
    source += "".join(f"void f{index}() {{ {code} }}\n" for index, code in enumerate(snippets))
    check([os.environ["CXX"], "-std=c++17"], "c++", source)


@pytest.mark.parametrize("source", blocks("cpp"))
def test_cxx_snippets_compile(source):
    require_toolkit(source)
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


def test_excerpts_are_in_the_files_that_they_name():
    pattern = re.compile(r"<!-- from (\S+) -->\n```\w*\n(.*?)```", re.DOTALL)
    excerpts = [found for page in PAGES for found in pattern.findall(page.read_text())]
    assert excerpts[0][0] == "examples/quickstart/quickstart.cpp"
    for path, excerpt in excerpts:
        assert " ".join(excerpt.split()) in " ".join((SOURCE_DIR / path).read_text().split()), path


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            anchors = [re.sub(r"[^\w\- ]", "", text).lower().replace(" ", "-") for text in headings]
            assert anchor in anchors, f"{path}#{anchor}"
