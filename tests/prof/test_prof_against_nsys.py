"""The CSV beside real Nsight Systems' nvtx_sum for the same program."""

import pytest
from harness import nsys_profile, nsys_stats, program
from profiling import actor, read_csv, record

SCRIPT = (
    "push main repeat 100 { push f push f pop pop mark m } push ? pop "
    "domain io threads 3 { repeat 7 { push write pop } } domain - "
    "start request thread { end } pop push open"
)


@pytest.mark.parametrize(
    "command", [lambda: actor(SCRIPT, "a, b"), lambda: [program("prof_annotated")]]
)
def test_columns_names_and_counts_agree(command):
    nsys_profile("r", *command())
    theirs = nsys_stats("r")
    record(command(), "--csv", "p.csv")
    ours = list(read_csv("p.csv").values())

    def table(rows):
        return {row["Range"]: (row["Style"], row["Instances"]) for row in rows}

    assert table(ours) == table(theirs)
    assert list(ours[0])[:10] == list(theirs[0])
    assert sum(float(row["Time (%)"]) for row in ours) == pytest.approx(100, abs=0.5)
