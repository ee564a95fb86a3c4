"""The HTML report in Chromium, with real clicks and keys."""

import json
from pathlib import Path

import pytest
from exports import unpacked
from harness import program, tool
from profiling import MS, actor, load, prof, stored

SOLVER = {
    "step": (1000, 100, 200),  # Total, self and GPU waiting, in ms.
    "step > transport": (500, 500, 200),
    "step > halo": (400, 50, 0),
    "step > halo > MPI_Wait@MPI": (350, 350, 0),
    "output": (100, 100, 0),
}


class Key:
    """WebDriver's codes."""

    TAB, ENTER, ESCAPE, LEFT, UP, RIGHT, DOWN = "\ue004\ue007\ue00c\ue012\ue013\ue014\ue015"


@pytest.fixture(scope="module")
def chromium():
    pytest.importorskip("selenium")
    tool("chromium"), tool("chromedriver")
    from browser import Browser

    started = Browser()
    yield started
    started.driver.quit()


@pytest.fixture
def page(chromium):
    yield chromium
    assert chromium.complaints() == []


def show(page, *arguments, status=0):
    verb, *rest = arguments
    prof(verb, "--html", "r.html", *rest, status=status)
    page.open("r.html")


def solver(path="p.json", times=SOLVER, **fields):
    profile = json.loads(Path(stored(path, {n: t[0] for n, t in times.items()})).read_text())
    for row, (_, own, wait) in zip(profile["ranges"], times.values()):
        row["domains"] = [name.partition("@")[2] for name in row["path"]]
        row["path"] = [name.partition("@")[0] for name in row["path"]]
        row["self_ns"] = own * MS
        row["gpu"] = {
            "kernel_ns": 2 * wait * MS,
            "copy_ns": 0,
            "memset_ns": 0,
            "wait_ns": wait * MS,
        }
    Path(path).write_text(json.dumps(profile | fields))
    return path


def column(page, title, section="#ranges"):
    return [line[title] for line in page.table(section)]


def width(page, start):
    return page.find(".frame", start).size["width"] / page.find(".flame").size["width"]


def test_the_kinds_of_time_differ_in_name_and_pattern(page):
    show(page, "report", solver())
    assert page.texts(".frame.work") == ["work 300 ms", "work 50.0 ms", *["work 100 ms"] * 2]
    assert page.texts(".frame.mpi") == ["MPI_Wait@MPI 350 ms"]
    assert page.texts(".frame.gpu_wait") == ["GPU waiting 200 ms"]
    assert page.texts(".frame.gpu") == ["GPU time 400 ms"]
    assert page.texts(".tile strong") == ["550 ms", "350 ms", "200 ms"]
    frames = [page.find(f".frame.{kind}") for kind in ("work", "mpi", "gpu_wait", "gpu")]
    assert len({frame.value_of_css_property("background-image") for frame in frames}) == 4


def test_a_click_zooms_in_and_out(page):
    show(page, "report", solver())
    assert width(page, "halo") == pytest.approx(400 / 1100, abs=0.005)
    page.click(".frame", "halo")
    assert width(page, "MPI_Wait") == pytest.approx(350 / 400, abs=0.005)
    assert page.texts("#details h2") == ["halo"]
    assert page.facts()["MPI waiting"] == "350 ms" and page.facts()["Own work"] == "50.0 ms"
    page.click(".frame", "Host time")
    assert width(page, "halo") == pytest.approx(400 / 1100, abs=0.005)


def test_the_table_sorts_searches_folds_and_chooses(page):
    show(page, "report", solver())
    assert column(page, "Range") == ["step", "transport", "halo", "MPI_Wait@MPI", "output"]
    page.click("#ranges .fold")
    assert column(page, "Range") == ["step", "output"]
    page.find("#search").send_keys(" WAIT")
    assert column(page, "Range") == ["step", "halo", "MPI_Wait@MPI"]
    page.find("#search").send_keys(Key.ESCAPE)
    page.click("#ranges button", "By name")
    page.click(".sort", "Own work")
    assert column(page, "Own work") == ["300 ms", "100 ms", "100 ms", "50.0 ms", ""]
    page.click(".sort", "Own work")
    assert column(page, "Range")[0] == "halo"
    page.click("#ranges tbody th", "output")
    assert page.texts("#details h2") == ["output"]

    page.open("r.html", "#" + page.driver.current_url.partition("#")[2])
    assert page.texts("#details h2") == ["output"]


def test_the_keyboard_is_enough(page):
    show(page, "report", solver())
    for _ in range(10):
        if not page.focused_text().startswith("Host time"):
            page.press(Key.TAB)
    page.press(Key.DOWN, Key.DOWN, Key.RIGHT, Key.ENTER)
    assert page.focused_text() == "halo 400 ms" and width(page, "halo") == pytest.approx(1)
    page.press(Key.ESCAPE)
    assert width(page, "halo") < 0.5

    page.press("/", "t", *[Key.TAB] * (3 + len(page.texts("#ranges .sort"))), Key.DOWN)
    assert page.find("#search").get_property("value") == "t"
    assert page.texts("#details h2") == ["transport"]


@pytest.mark.parametrize("scheme", ["dark", "light"])
def test_the_theme_follows_the_system_until_it_is_switched(page, scheme):
    def is_dark():
        red = page.evaluate("getComputedStyle(document.body).backgroundColor")[4:].split(",")[0]
        return int(red) < 128

    preference = {"name": "prefers-color-scheme", "value": scheme}
    page.driver.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": [preference]})
    show(page, "report", solver())
    assert is_dark() == (scheme == "dark")
    page.click("#theme")
    assert is_dark() != (scheme == "dark")


def test_names_stay_text(page):
    names = ["</script><i>a</i>", "<!--<script>", 'f<T&>("x") &amp;', "__proto__", "é 漢"]
    script = "push ? sleep 1 pop mark ? " * len(names) + "push ? pop"
    words = [name for name in names for _ in range(2)] + ["a\x1b\u202eb"]
    show(page, "run", "--note", "k=<i>v</i>", "--", *actor(script, *words))
    assert set(column(page, "Range")) == {*names, r"a\u001b\u202eb"}
    assert set(column(page, "Mark", "#marks")) == set(names)
    page.click("#ranges tbody th", names[0])
    assert page.texts("#details h2") == names[:1] and "k=<i>v</i>" in page.find("#heading").text
    assert page.texts("i") == []


def test_a_long_name_keeps_its_function_in_the_flame_graph_and_is_whole_in_the_table(page):
    name = f"void lib::impl::ParallelFor<{'app::Force<lib::Cuda>, ' * 4}int>::execute(int) const"
    show(page, "report", stored("p.json", {name: 10}))
    assert "…ParallelFor::execute const" in page.texts(".frame b")
    cell = page.find("#ranges tbody th")
    assert cell.text == name
    assert cell.get_property("scrollWidth") <= cell.get_property("clientWidth")


def test_a_rate_says_which_time_it_is_over(page):
    profile = json.loads(Path(solver()).read_text())
    for row in profile["ranges"][1:3]:
        row["values"] = dict.fromkeys(("sum", "min", "max", "last"), 2e9)
        row["values"] |= {"count": 1, "unit": "bytes"}
    Path("p.json").write_text(json.dumps(profile))
    show(page, "report", "p.json")
    assert column(page, "Rate")[1:3] == ["5.00 GB/s GPU", "5.00 GB/s host"]


def test_a_run_without_ranges_says_why(page):
    show(page, "run", "--", "true")
    assert "No range arrived" in page.find("#notes").text and page.texts("#flame") == []


def test_findings_come_first_and_lead_to_their_range(page):
    show(page, "run", "--", *actor("push other sleep 1 pop repeat 9 { push leak }"))
    assert page.texts("section h2")[0] == "Findings"
    assert page.texts("#findings li")[0].startswith("Missing pop: leak")
    page.click("#ranges tbody th", "other")
    page.click("#findings button")
    assert page.texts("#details h2") == ["leak"]


def test_a_range_has_its_histogram_and_its_course(page):
    script = "repeat 30 { push step pop } sleep 40 repeat 5 { push step sleep 8 pop }"
    show(page, "run", "--", *actor(script))
    [bins] = page.chart("Histogram")
    assert sum(count or 0 for count in bins) == 35
    [points] = page.chart("Over the run")
    assert points[-1]["y"] >= 8 * MS and points[-1]["x"] > points[0]["x"] + 40 * MS
    page.find('canvas[aria-label="Histogram"]').send_keys(Key.RIGHT)
    assert f", {bins[0]} call" in page.texts("#details .spoken")[0]


def test_a_range_has_the_kernels_of_its_inner_ranges_too(page):
    prof("run", "-o", "p.json", "--", program("prof_scripted_gpu"), "mixed")
    show(page, "report", "p.json")
    page.click("#ranges tbody th", "outer")
    assert page.texts("#details .shares th") == ["f", "update", "copy host to device", "memset"]
    assert page.texts("#details .shares th + td") == ["7.05 ms", "1.40 µs", "30 ns", "4 ns"]
    page.click("#ranges tbody th", "request")
    assert page.texts("#details .shares th + td") == ["7.00 ms"]


def test_a_range_has_its_hot_lines_apart_from_those_of_other_threads(page):
    def sample(path, line, count, **more):
        place = {"module": "/app", "function": "flux", "file": "/src/flux.f90", "line": line}
        return {"path": path, "count": count} | place | more

    samples = [
        sample(["step"], 7, 10),
        sample(["step", "transport"], 42, 30),
        sample(["step"], 99, 5, other_threads=True),
        sample(["output"], 1, 80),
    ]
    show(page, "report", solver(samples=samples, sample_period_ns=MS))
    page.click(".frame", "step")
    assert page.texts("#details h3") == ["Hot lines", "Hot lines of other threads"]
    assert page.texts("#details .inner th") == ["flux.f90:42", "flux.f90:7", "flux.f90:99"]
    assert page.texts("#details .inner td")[:2] == ["30.0 ms", "75.0%"]


def test_the_flame_graph_joins_ranges_and_stacks(page):
    names = [("/app", "main"), ("/app", "<b>flux"), ("/libgomp.so.1", "GOMP_barrier")]
    listed = [{"module": module, "function": name} for module, name in names]
    path = {"path": ["step", "transport"]}
    samples = [path | listed[1] | {"count": 30}, path | listed[2] | {"count": 10}]
    stacks = [path | {"functions": [0, 1], "count": 30}, path | {"functions": [0, 2], "count": 10}]
    for stack in stacks:
        stack["cut_short"] = True
    fields = {"samples": samples, "stacks": stacks, "stack_functions": listed}
    show(page, "report", solver(sample_period_ns=MS, **fields))
    graph = ".flame[aria-label^='CPU time']"
    frames = ["step", "transport", "(cut short)", "main", "<b>flux", "GOMP_barrier"]
    assert page.texts(f"{graph} .frame b")[1:] == frames
    assert page.texts(f"{graph} .openmp") == ["GOMP_barrier 10.0 ms"]
    page.click(f"{graph} .frame", "step")
    assert page.texts("#details h2") == ["step"]
    assert "(waiting in OpenMP)" in page.texts("#hot th")


def test_a_program_with_no_ranges_has_its_work_on_the_page(page):
    samples = [{"path": [], "module": "/app", "function": "flux", "count": 30}]
    show(page, "report", stored("p.json", {}, samples=samples, sample_period_ns=MS))
    assert "flux" in page.texts(".frame b") and not page.texts("#notes")

    profile = load(stored("p.json", {"MPI_Wait": 250}, mpi=True))
    profile["ranges"][0]["domains"] = ["MPI"]
    profile["main_thread"] = dict.fromkeys(("outside_mpi_ns", "outside_ranges_ns"), 750 * MS)
    profile["main_thread"] |= dict.fromkeys(("queued_ns", "probes", "probe_ns"), 0)
    Path("p.json").write_text(json.dumps(profile))
    show(page, "report", "p.json")
    assert page.texts(".tile .hint") == ["75.0% of the time", "25.0% of the time"]
    assert page.texts(".frame.work") == ["work 750 ms"]


@pytest.mark.parametrize("ranks", [4, 1000])
def test_one_slow_rank_is_found_in_the_heat_map(page, ranks):
    slow = ranks * 5 // 8

    def work(rank):
        return 900 if rank == slow else 300 + rank % 2

    files = [
        stored(f"p.{rank}.json", {"solve": work(rank), "idle": 7}, rank=rank, world_size=ranks)
        for rank in range(ranks)
    ]
    show(page, "report", *files)
    assert column(page, "Most", "#ranks") == ["907 ms", "900 ms", "7.00 ms"]
    assert column(page, "Rank", "#ranks")[1] == str(slow)
    canvas = page.find("#ranks tr:nth-child(2) canvas")
    reds = page.evaluate(
        "[...arguments[0].getContext('2d').getImageData(0, 2, arguments[0].width, 1).data]", canvas
    )[::4]
    hottest = [x for x, red in enumerate(reds) if red == min(filter(None, reds))]
    assert 0 < len(hottest) <= max(len(reds) / ranks + 1, 4)
    page.point_at(canvas, (hottest[len(hottest) // 2] + 0.5) / len(reds))
    assert page.texts(".whose b") == [f"Rank {slow}"] and "solve 900 ms" in page.texts(".frame")
    page.press(Key.RIGHT, Key.ENTER)
    assert f"solve {work(slow + 1)} ms" in page.texts(".frame")
    page.click(".whose button")
    assert page.texts(".whose b") == []


def test_the_side_panel_sets_the_chosen_rank_beside_the_job(page):
    quick = {"step": (300, 100, 0), "step > halo": (200, 10, 0)}
    quick["step > halo > MPI_Wait@MPI"] = (190, 190, 0)
    files = [solver("p.0.json", quick, rank=0, world_size=2), solver(rank=1, world_size=2)]
    show(page, "report", *files)
    page.point_at(page.find("#ranks canvas"), 0.25)
    for view in ("Call tree", "By name"):
        page.click("#ranges button", view)
        page.click("#ranges tbody th", "step")
        assert page.texts("#details h3")[:2] == ["Rank 0", "All ranks together"]
        assert page.texts("#details dt")[:4] == ["Total", "Own work", "MPI waiting", "Calls"]
        assert page.texts("#details dd")[:5] == ["300 ms", "100 ms", "190 ms", "2", "1.30 s"]
    page.click(".whose button")
    assert "Rank 0" not in page.texts("#details h3")


def test_a_range_has_its_categories(page):
    profile = json.loads(Path(stored("p.json", {"eos": 100})).read_text())
    profile["ranges"][0]["categories"] = [
        {"id": 7, "count": 1, "total_ns": 25 * MS},
        {"id": 9, "name": "<i>steel</i>", "count": 3, "total_ns": 60 * MS},
    ]
    Path("p.json").write_text(json.dumps(profile))
    show(page, "report", "p.json")
    assert page.texts("#details .shares th") == ["<i>steel</i> 3 calls", "7 1 call"]
    assert page.texts("#details .shares td") == ["60.0 ms", "60.0%", "25.0 ms", "25.0%"]


def test_threads_have_a_heat_map(page):
    show(page, "run", "--", *actor("push main_part threads 3 { push task sleep 20 pop } pop"))
    assert set(column(page, "Range", "#threads")) == {"All together", "main_part", "task"}
    assert len(page.texts("#threads .ruler span")) == 4


def test_a_diff_shows_what_changed_and_the_verdict(page):
    stored("old.json", {"step": 600, "step > a": 400, "step > b": 200, "gone": 50})
    stored("new.json", {"step": 800, "step > a": 700, "step > b": 100, "added": 20})
    show(page, "diff", "old.json", "new.json", "--fail-above", "10", status=1)
    assert "step > a: 400 ms to 700 ms" in page.find("#findings").text
    assert page.texts(".changes th") == ["a in step", "b in step", "gone", "added"]
    assert [t for t in page.texts(".changes td") if t][:2] == ["+300 ms", "−100 ms"]
    assert column(page, "Change") == ["▲ +33.3%", "▲ +75.0%", "▼ −50.0%", "gone", "new"]
    assert width(page, "a ") == pytest.approx(700 / 820, abs=0.005)
    page.click("#flame button", "Old widths")
    assert width(page, "a ") == pytest.approx(400 / 650, abs=0.005)
    page.click(".frame", "b ")
    assert page.table("#details")[0]["New"] == "100 ms"


def test_a_diff_gives_no_arrow_to_repeats_that_overlap(page):
    old = [stored(f"old{ms}.json", {"noisy": ms, "slower": ms}) for ms in (100, 110, 150)]
    new = [stored(f"new{ms}.json", {"noisy": ms, "slower": 2 * ms}) for ms in (105, 132, 140)]
    show(page, "diff", "--old", *old, "--new", *new)
    assert column(page, "Change") == ["▲ +140.0%", "+20.0%"]
    assert column(page, "Spread")[1] == "−30.0% to +40.0%"
    assert page.texts(".changes th") == ["slower"]


def test_a_report_of_nsight_systems_shows_idle_time_memory_and_its_finding(page):
    show(page, "report", unpacked("starved"))
    idle = dict(zip(column(page, "Range"), column(page, "GPU idle"), strict=True))
    assert idle["read"] == "120 ms" and "GPU idle: in read" in page.texts("body")[0]
    show(page, "report", unpacked("memory"))
    assert column(page, "GPU memory")[0] == "524 MB"
    show(page, "diff", unpacked("torch_fed"), unpacked("torch_starved"))
    assert "1.21 s" in column(page, "GPU idle new")


def test_a_diff_agrees_with_a_gate_that_failed(page):
    old = [stored(f"old{ms}.json", {"a": ms}) for ms in (100, 101, 102, 103, 104, 105, 106, 159)]
    new = [stored(f"new{ms}.json", {"a": ms}) for ms in (158, 160, 161, 162, 163, 164, 165, 166)]
    show(page, "diff", "--old", *old, "--new", *new, "--fail-above", "10", status=1)
    assert column(page, "Change") == ["▲ +57.0%"] and page.texts(".changes th") == ["a"]
    longer = stored("longer.json", {"a": 100}, duration_ns=1580 * MS)
    show(page, "diff", old[0], longer, "--fail-above", "10", status=1)
    assert "The gate failed" in page.find("#changes").text
