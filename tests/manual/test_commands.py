"""The manual's commands run as written, apart from those that build, benchmark or need a GPU."""

from follow import PAGES, Step

GPU_PAGES = ["docs/examples.md", "docs/walkthrough.md"]
NEEDS_GPU = r"\bncu |train|prof_cuda|matmul"


def test_every_page_can_be_followed(follow_manual):
    pages = [page for page in PAGES if page not in GPU_PAGES]
    count, faults = follow_manual(pages, "annotated_program", NEEDS_GPU)
    assert faults == [] and count >= 45


def test_a_failure_and_a_missing_table_are_noticed():
    step = Step("x3d2-prof report p.json", ["...", "Range  Calls", "a      1"], "Function\n", 2)
    assert step.faults() == ["exit status 2", "no table 'Range'"]
