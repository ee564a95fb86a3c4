"""--html as an output: when it is written, and when it is refused. This needs no browser."""

import json
import re
from pathlib import Path

import pytest
from profiling import actor, prof, stored


def data_in(page):
    text = Path(page).read_text(encoding="utf-8")
    return json.loads(re.search(r'type="application/json">(.*?)</script>', text, re.S)[1])


def test_run_and_report_write_the_same_page_and_end_with_its_path():
    command = actor("repeat 3 { push step pop }")
    summary = prof("run", "-o", "p.json", "--html", "run.html", "--", *command).stderr
    assert summary.endswith(": run.html\n")
    assert prof("report", "p.json", "--html", "report.html").stdout.endswith(": report.html\n")
    assert data_in("run.html")["paths"]["rows"][0]["count"] == 3
    assert data_in("run.html") == data_in("report.html")
    assert "Permission is hereby granted" in Path("run.html").read_text(encoding="utf-8")


def test_a_program_that_crashes_still_gets_its_page():
    prof("run", "--html", "r.html", "--", *actor("push stuck raise 9"), status=137)
    assert "signal 9" in data_in("r.html")["heading"]
    assert "in stuck for" in data_in("r.html")["notes"]


@pytest.mark.parametrize(
    "arguments, cause",
    [
        ("report --html a.json b.json", "would overwrite the profile a.json"),
        ("diff a.json b.json --html b.json", "would overwrite the profile b.json"),
        ("report a.json --html r.html --csv r.html", "same name"),
        ("run -o r.html --html r.html -- true", "same name"),
        ("run --html missing/r.html -- touch r.html", "missing/r.html"),
    ],
)
def test_a_harmful_or_impossible_name_is_refused_first(arguments, cause):
    before = [Path(stored(name, {"step": 5})).read_text() for name in ("a.json", "b.json")]
    assert cause in prof(*arguments.split(), status=2).stderr
    assert [Path(name).read_text() for name in ("a.json", "b.json")] == before
    assert not Path("r.html").exists()


def test_a_page_says_what_is_missing_from_its_job():
    stored("p.0.json", {"step": 5}, rank=0, world_size=3)
    stored("p.1.json", {"step": 5}, rank=1, world_size=3)
    Path("p.2.json").write_text("{")
    prof("report", "p.0.json", "p.1.json", "p.2.json", "--html", "r.html", status=2)
    assert "missing ranks: 2" in data_in("r.html")["heading"]
    assert "1 file could not be read" in data_in("r.html")["heading"]
    prof("report", "p.1.json", "--html", "r.html")
    assert "only rank 1 of 3" in data_in("r.html")["heading"]


def test_ranks_are_shown_in_order_though_a_shell_lists_10_before_2():
    files = sorted(stored(f"p.{r}.json", {"step": r + 1}, rank=r, world_size=12) for r in range(12))
    prof("merge", *files, "--output", "job.json")
    for inputs in (files, ["job.json"]):
        text = prof("report", *inputs, "--by", "rank", "--all", "--html", "r.html").stdout
        listed = re.findall(r"^rank (\d+) .* (\d+)\.\d+ ms", text, re.M)
        assert listed == [(str(rank), str(rank + 1)) for rank in range(12)]
        [ranks] = data_in("r.html")["spreads"]
        assert [number for number, _ in ranks["members"]] == [str(rank) for rank in range(12)]
        codes = re.findall("..", ranks["series"][0]["cells"])
        steps = [[ranks["digits"].index(digit) for digit in code] for code in codes]
        assert len(steps) == 12 and steps == sorted(steps)


def test_past_its_limit_a_page_keeps_the_longest_ranges_with_their_parents():
    ranges = {"outer": 0, "outer > long": 900} | {f"n{i}": 1 + i / 100 for i in range(3100)}
    prof("report", stored("p.json", ranges), "--html", "r.html")
    paths = data_in("r.html")["paths"]
    names = [row["name"] for row in paths["rows"]]
    assert names[:3] == ["outer", "long", "n3099"] and names[-1] == "n102"
    assert paths["left_out"] == 102
