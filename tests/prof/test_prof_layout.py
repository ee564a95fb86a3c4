"""How the summary fits a screen, and the flags that choose what it shows."""

import json
import os
import pty
import re
import select
import subprocess
import time
from pathlib import Path

import pytest
from harness import program
from profiling import MS, actor, cells, prof, record, stored

SOLVER = {"run": 1000} | {f"run > stage{s}": 10 * s + 5 for s in range(10)}
SOLVER |= {
    f"run > stage{s} > part{p}": (s + 1) * (p + 1) / 50 for s in range(10) for p in range(19)
}


@pytest.fixture(autouse=True)
def usual_size(scratch_folder, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    monkeypatch.delenv("LINES")


def report(*arguments, **options):
    return prof("report", *arguments, **options).stdout


def table(summary, title="Range"):
    """The first cell of each row of a table, with its indent."""
    lines = re.search(rf"^{title}  .*?\n(.*?)(\n\n|\Z)", summary, re.M | re.S)[1].splitlines()
    return [re.match(r" *\S+( \S+)*", line)[0] for line in lines if not line.endswith(".")]


def job(ranks, ranges_of):
    return [stored(f"p.{r}.json", ranges_of(r), rank=r, world_size=ranks) for r in range(ranks)]


@pytest.mark.parametrize("ranks", [1, 4])
def test_200_ranges_fit_a_screen_and_the_rest_is_counted(ranks):
    files = job(ranks, lambda _: SOLVER)
    summary = report(*files)
    assert max(map(len, summary.splitlines())) <= 80 and len(summary.splitlines()) <= 50
    shown = table(summary)
    assert shown[:3] == ["run", "  stage9", "    part18"] and len(shown) >= 20
    assert f"\n{201 - len(shown)} smaller ranges not shown; --all or --under RANGE" in summary
    assert len(table(report(*files, "--all"))) == 201


def busy_job():
    """Ranks with samples, kernels, marks and counters, so that the summary has every table."""
    rows = {
        key: [
            {"path": [f"{kind}{n}"], "kind": kind, "count": n + 1}
            | dict.fromkeys(("total_ns", "min_ns", "max_ns"), MS)
            for n in range(30)
        ]
        for key, kind in [("gpu_work", "kernel"), ("marks", "mark"), ("counters", "counter")]
    }
    samples = [
        {"path": ["run", f"stage{s}"], "module": "/app", "function": f"f{s}", "file": "a.c"}
        | {"line": line, "count": 10 * s + line}
        for s in range(10)
        for line in (1, 2, 3)
    ]
    fields = rows | {"samples": samples, "sample_period_ns": MS, "world_size": 4}
    return [stored(f"p.{rank}.json", SOLVER, rank=rank, **fields) for rank in range(4)]


@pytest.mark.parametrize("lines", [50, 80, 120])
def test_every_table_gives_up_rows_until_all_fit_the_screen(lines):
    summary = report(*busy_job(), env={"LINES": lines, "COLUMNS": 80})
    assert 0.7 * lines <= len(summary.splitlines()) <= lines
    assert table(summary)[:2] == ["run", "  stage9"]
    assert table(summary, "Range, function and line")[:3] == ["run > stage9", "  f9", "    a.c:3"]
    left_out = "the tables of marks, counters, functions" in " ".join(summary.split())
    assert left_out and "\nCounter " not in summary
    assert "\nCounter " in report(*busy_job(), env={"LINES": 1000})
    assert "Hottest line: a.c:3 in f9" in summary and "kernel" in table(summary, "GPU work")[0]


def test_a_pipe_gets_every_table_and_whole_names(monkeypatch):
    monkeypatch.delenv("COLUMNS")
    summary = report(*busy_job())
    for title in ("Range", "GPU work", "Mark", "Counter", "Function", "Range, function and line"):
        assert table(summary, title)
    name = f"{'library::detail::' * 5}build"
    hot = [{"path": [name], "module": "/app", "function": name, "count": 1}]
    summary = report(stored("p.json", {name: 1}, samples=hot, sample_period_ns=MS))
    assert table(summary) == table(summary, "Function") == [name] and "..." not in summary


def test_columns_that_do_not_fit_are_named_and_empty_ones_are_not(monkeypatch):
    summary = report(stored("p.json", {"a_name_of_thirty_letters_or_so": 1}, gpu=True))
    kept = set(cells(summary, "Range"))
    dropped = set(re.search("Left out to fit: (.*). --all", summary)[1].split(", "))
    monkeypatch.delenv("COLUMNS")
    assert {"Calls", "Total", "Self", "Share"} <= kept and not kept & dropped
    assert kept | dropped == set(cells(report("p.json", "--all"), "Range"))
    assert "GPU" not in summary


@pytest.mark.parametrize(
    ("name", "shown"),
    [
        (
            f"fluid::solver::step({'std::vector<double> const&, ' * 3}int)",
            r"fluid::solver::step\(...\)",
        ),
        (f"{'library::detail::' * 5}solver::step", r"\.\.\..*solver::step"),
        (f"grid<{'double, ' * 12}3>::update", r"grid<\.\.\.>::update"),
        (
            f"at::native::loop<4, at::native::add<float>, {'x, ' * 30}y>",
            r"\.\.\.loop<4, add<float>, .*\.\.\.>",
        ),
        (
            "std::array<double, 3> my::flux<3>(grid const&, grid const&, int, int, int, int)",
            r"my::flux<3>\(.*\)",
        ),
        (f"load {'a long story ' * 9}number 17", r"load a long.*\.\.\..*17"),
    ],
)
def test_a_long_name_loses_what_matters_least(name, shown):
    summary = report(stored("p.json", {name: 1}))
    assert re.fullmatch(shown, table(summary)[0]) and "shortened" in summary
    assert f"\n{name}\n" in report("p.json", "--all", env={"COLUMNS": "80"})


def test_names_that_would_be_shortened_alike_are_told_apart():
    name = "lib::ParallelFor<app::{}<lib::Cuda>, lib::RangePolicy<lib::Cuda>, int>::execute() const"
    ranges = {name.format("Force"): 3, name.format("Neighbours"): 2, "short": 1}
    first, second, third = table(report(stored("p.json", ranges)))
    assert first.endswith(" [Force]") and second.endswith(" [Neighbours]") and third == "short"
    assert "execute" in first and "execute" in second


def test_a_deep_tree_keeps_the_range_that_does_the_work():
    def deep(rank):
        levels = [f"level{n}" for n in range(40)]
        return {" > ".join(levels[: n + 1]): 1 for n in range(40)} | {
            " > ".join([*levels, "energy"]): 100 + 400 * rank
        }

    summary = report(*job(2, deep))
    for title in ("Work per rank", "Range"):
        assert table(summary, title)[0] == "level0"
        assert re.search(r"\.\.\. > energy$", table(summary, title)[-1])


def test_a_job_of_one_rank_has_no_table_of_ranks():
    _, summary = record(["env", "PMIX_RANK=0", *actor("push solve pop")])
    assert "(1 rank, " in summary and "Work per rank" not in summary and table(summary) == ["solve"]


def test_the_hottest_line_is_not_one_of_mpi():
    spin = {"path": ["MPI_Wait"], "domains": ["MPI"], "function": "poll", "line": 1, "count": 90}
    work = {"path": ["solve"], "function": "flux", "line": 2, "count": 10}
    samples = [each | {"module": "/app", "file": "a.c"} for each in (spin, work)]
    summary = report(stored("p.json", {"solve": 10}, samples=samples, sample_period_ns=MS))
    assert "Hottest line: a.c:2 in flux, with 10.0% of the samples. Lines inside MPI" in summary
    assert table(summary, "Function") == ["(waiting in MPI)", "flux"]
    assert table(summary, "Range, function and line")[-3:-1] == ["MPI_Wait@MPI", "  poll"]


def test_a_diff_fits_a_screen_with_the_short_range_that_changed_and_a_log_gets_every_row(
    monkeypatch,
):
    monkeypatch.delenv("COLUMNS")
    longer = ("run", "run > stage0", "run > stage0 > part0")
    slower = SOLVER | {path: SOLVER[path] + 0.5 for path in longer}
    files = stored("old.json", SOLVER), stored("new.json", slower)
    on_screen = prof("diff", *files, env={"COLUMNS": 80}).stdout
    assert 25 <= len(on_screen.splitlines()) <= 35
    assert on_screen.endswith("\n176 smaller ranges not shown; --all shows them.\n")
    changed = [row for row in on_screen.splitlines() if "part0" in row and "+0.0%" not in row]
    assert len(changed) == 1
    assert len(table(prof("diff", *files).stdout)) == 1 + len(SOLVER)


def test_a_wrapped_line_keeps_each_time_with_its_unit(monkeypatch):
    old, new = stored("old.json", {"a": 100}), stored("new.json", {"a": 2500})
    for columns in range(40, 60):
        monkeypatch.setenv("COLUMNS", str(columns))
        text = prof("diff", old, new, "--fail-above", "10", status=1).stdout
        assert "a: 100 ms to 2.50 s" in text and not re.search(r"\d\n +[num]?s\b", text)


def test_by_rank_fits_a_screen():
    assert 35 <= len(report(*job(8, lambda _: SOLVER), "--by", "rank").splitlines()) <= 46


def test_depth_counts_levels_from_the_top_or_from_the_chosen_range():
    stored("p.json", SOLVER)
    summary = report("p.json", "--depth", "2")
    assert table(summary) == ["run", *(f"  stage{s}" for s in reversed(range(10)))]
    assert "190 deeper ranges not shown; a larger --depth" in summary
    assert table(report("p.json", "--depth", "1", "--flat")) == ["run"]
    assert table(report("p.json", "--depth", "1", "--under", "stage3")) == ["stage3"]


def test_under_joins_the_paths_of_a_name_unless_a_path_is_given():
    ranges = {"a": 90, "a > halo": 10, "a > halo > wait": 4, "b": 50, "b > halo": 20, "c<1>": 1}
    files = job(2, lambda _: ranges)
    summary = report(files[0], "--under", "halo")
    assert table(summary) == ["halo", "  wait"] and cells(summary, "halo")[:2] == ["2", "30.0 ms"]
    for wanted in ("b > halo", " b>halo", "b > h*"):
        assert cells(report(files[0], "--under", wanted), "halo")[:2] == ["1", "20.0 ms"]
    assert table(report(files[0], "--under", "c<1>")) == ["c<1>"]
    assert cells(report(*files, "--under", "halo", "--by", "rank"), "rank 1")[0] == "30.0 ms"


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--under", "Stage"], "no range is named 'Stage'; names like it: stage0, stage1"),
        (["--depth", "0"], "'0' is not a whole number from 1 up"),
        (["--depth", "-1"], "'-1' is not a whole number from 1 up"),
        (["--by", "node"], "'node' is not rank, thread or category"),
    ],
)
def test_a_wrong_view_is_refused(flags, message):
    assert message in prof("report", stored("p.json", SOLVER), *flags, status=2).stderr


def test_a_run_keeps_its_summary_when_the_view_finds_nothing():
    for flags, message in [
        (["--under", "typo"], "no range is named 'typo'"),
        (["--by", "rank"], "no ranks to compare"),
        (["--by", "thread"], "no threads to compare"),
        (["--by", "category"], "No range has a category"),
    ]:
        _, summary = record(actor("push r pop"), *flags)
        assert message in summary and table(summary) == ["r"]


def test_by_rank_shows_the_extremes_of_many():
    files = job(40, lambda rank: {"solve": 500 if rank == 17 else 100 + rank})
    summary = report(*files, "--by", "rank")
    shown = table(summary, "Range and rank")
    assert shown[:2] == ["solve", "  rank 17"] and shown[-3:] == [
        "  (33 more)",
        "  rank 1",
        "  rank 0",
    ]
    assert "500 ms" in cells(summary, "rank 17")
    assert len(table(report(*files, "--by", "rank", "--all"), "Range and rank")) == 41


def test_by_thread_tells_threads_apart_after_they_have_ended():
    script = (
        "push wait thread { name slow push w sleep 200 pop } thread { name quick push v pop } pop"
    )
    profile, summary = record(actor(script), "--by", "thread")
    work = {
        row["thread"]: dict(zip(row["names"], row["work_ns"], strict=True))
        for row in profile["work_by_thread"]
    }
    assert work["slow"]["w"] >= 200 * MS and list(work["quick"]) == ["v"]
    assert re.search(r"\nw\n  \d+ \(slow\) ", summary)
    assert report("p.json", "--by", "thread") in summary


def test_the_list_of_threads_is_bounded_and_loses_no_work():
    profile, _ = record(
        actor("repeat 300 { fork { push r pop } } repeat 9 { thread { push r pop } }")
    )
    listed = profile["work_by_thread"]
    assert 128 <= len(listed) <= 256
    assert sum(sum(row["work_ns"]) for row in listed) == profile["ranges"][0]["self_ns"]


def test_by_category_counts_nested_time_once():
    profile = json.loads(Path(stored("p.json", {"eos": 90, "eos > table": 20})).read_text())
    steel, plain = {"id": 2, "name": "steel", "count": 1}, {"id": 7, "count": 1}
    outer, inner = profile["ranges"]
    outer["categories"] = [steel | {"total_ns": 60 * MS}, plain | {"total_ns": 30 * MS}]
    inner["categories"] = [steel | {"total_ns": 20 * MS}]
    Path("p.json").write_text(json.dumps(profile))
    summary = report("p.json", "--by", "category")
    assert cells(summary, "steel")[:2] == ["2", "60.0 ms"]
    assert table(summary, "Range and category") == ["eos", "  steel", "  7", "table", "  steel"]


def test_a_long_merge_shows_progress_on_a_terminal_and_erases_it():
    files = job(3, lambda _: {"r": 1})
    late = Path(files[0]).read_text()
    os.remove(files[0])
    os.mkfifo(files[0])
    ours, theirs = pty.openpty()
    command = [program("x3d2-prof"), "report", *files]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=theirs) as merge:
        with open(files[0], "w") as pipe:
            time.sleep(0.6)
            pipe.write(late)
    assert merge.returncode == 0 and select.select([ours], [], [], 10)[0]
    assert re.fullmatch(r"(\rReading \d of 3 files \(\d+%\))+\r +\r", os.read(ours, 4096).decode())


def test_the_main_threads_outer_ranges_stay_among_longer_ones_of_other_threads():
    script = "thread { repeat 60 { push compile# sleep 2 pop } } repeat 3 { push step pop }"
    _, summary = record(actor(script), env={"LINES": "50"})
    assert "smaller ranges not shown" in summary and cells(summary, "step")[0] == "3"
