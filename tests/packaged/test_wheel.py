"""The portable wheel: what it needs and holds, and what its x3d2-prof can do."""

import json
import lzma
import os
import re
import shutil
import sys
import zipfile
from pathlib import Path

import pytest
from consuming import NO_NVTX, NVTX_DIR, build, configure
from harness import MPI_SETTINGS, SOURCE_DIR, run, tool
from installing import QUICKSTART_COUNTS, Environment, counts, manual, release, wheel

JOB = Path(__file__).with_name("hot_line.c")
OLD_GLIBC = Path(os.environ["GLIBC_2_28"])
OLD_LOADER = OLD_GLIBC / "lib64/ld-linux-x86-64.so.2"
# Starts the recorder as the CUDA driver would, and prints the CUPTI that it loaded.
AS_THE_DRIVER = """
import ctypes, os
ctypes.CDLL(os.environ["CUDA_INJECTION64_PATH"]).InitializeInjection()
print(*{line.split(None, 5)[5].strip() for line in open("/proc/self/maps") if "libcupti" in line})
"""


def modules(prefix):
    return [prefix / "bin/x3d2-prof", *(prefix / "libexec").rglob("*.so*")]


def hottest_line(profile):
    samples = json.loads(Path(profile).read_text())["samples"]
    hottest = max(samples, key=lambda sample: sample["count"])
    return hottest["function"], Path(hottest["file"]).read_text().split("\n")[hottest["line"] - 1]


def test_its_name_and_its_command_give_the_release(installed):
    assert wheel().name == f"x3d2_nvtx-{release()}-py3-none-manylinux_2_28_x86_64.whl"
    assert installed.run("x3d2-prof", "--version").stdout == f"x3d2-prof {release()}\n"


def test_auditwheel_finds_that_glibc_2_28_is_enough():
    verdict = " ".join(run("auditwheel", "show", wheel()).stdout.split())
    minor = re.search(r'consistent with the following platform tag: "manylinux_2_(\d+)_', verdict)
    assert minor and int(minor[1]) <= 28, verdict


def test_glibc_2_28_loads_each_module_with_no_other_library_of_the_machine(installed):
    folders = f"{OLD_GLIBC}/lib64:{OLD_GLIBC}/usr/lib64"
    as_ldd = {"LD_TRACE_LOADED_OBJECTS": 1, "LD_BIND_NOW": 1, "LD_WARN": 1}
    for module in modules(installed.prefix):
        listing = installed.run(OLD_LOADER, "--library-path", folders, module, env=as_ldd)
        assert listing.stderr == "" and "libc.so.6 => " in listing.stdout
        for path in re.findall(r"=> (\S+)", listing.stdout):
            assert path.startswith((str(installed.prefix), str(OLD_GLIBC))), module
            is_glibcs = re.match(r"(ld-linux-x86-64|lib(c|m|dl|rt|pthread))\.so", Path(path).name)
            assert is_glibcs or path.startswith(str(installed.prefix)), module


def test_no_module_searches_a_folder_of_the_builders(installed):
    for module in modules(installed.prefix):
        for folders in re.findall(r"R(?:UN)?PATH.*\[(.*)\]", run("readelf", "-d", module).stdout):
            assert all(folder.startswith("$ORIGIN") for folder in folders.split(":")), module
    recorder = installed.prefix / "libexec/x3d2-nvtx/libx3d2-prof-recorder.so"
    assert b"site-packages/nvidia/cu13" not in recorder.read_bytes()


def test_it_has_the_licences_of_what_it_carries_and_no_cupti():
    with zipfile.ZipFile(wheel()) as archive:
        names = archive.namelist()
        folder = f"x3d2_nvtx-{release()}.dist-info"
        notice = archive.read(f"{folder}/licenses/third-party/NOTICE.txt").decode()
        metadata = archive.read(f"{folder}/METADATA").decode()
    declared = re.search("License-Expression: (.*)", metadata)[1].split(" AND ")
    carried = dict(re.findall(r"^(\S+) \S+ \((.*)\)$", notice, re.MULTILINE))
    assert {"elfutils", "libsqlite", "cli11", "libstdcxx-devel_linux-64"} <= carried.keys()
    assert set(carried.values()) <= set(declared)
    texts = [name for name in carried if name != "libsqlite" and "-devel" not in name]
    for part in (*texts, "nvtx", "chart.js"):
        assert any(re.search(f"licenses/(.*/)?{part}/(COPYING|LICENSE)", n, re.I) for n in names)
    assert not [name for name in names if "cupti" in name]


def test_a_python_program_gets_a_finding(installed):
    page = (SOURCE_DIR / "docs/prof-live.md").read_text()
    Path("grows.py").write_text(re.search(r"```python\n(# grows.py.*?)```", page, re.DOTALL)[1])
    summary = installed.run("x3d2-prof", "run", "--html", "r.html", "--", "python", "grows.py")
    assert "Slower over time: particles" in summary.stderr
    assert "particles" in Path("r.html").read_text()


@pytest.mark.parametrize("on_old_glibc", [False, True])
def test_samples_have_source_lines(installed, on_old_glibc):
    compiler = ["cc"]
    if on_old_glibc:
        compiler = [OLD_GLIBC.parents[1] / "bin/x86_64-conda-linux-gnu-gcc"]
        compiler += [f"-Wl,--dynamic-linker={OLD_LOADER},--disable-new-dtags"]
        compiler += [f"-Wl,-rpath={OLD_GLIBC}/lib64"]
    run(*compiler, "-g", "-gz", "-isystem", NVTX_DIR, JOB, "-o", "job", "-ldl")
    installed.run("x3d2-prof", "run", "--sample", "--mpi", "-o", "job.json", "--", "./job")
    function, line = hottest_line("job.json")
    assert function == "compute" and "the hot line" in line


def test_mpi_calls_are_timed_and_each_rank_has_its_rows(installed):
    run(tool("mpicc"), "-DWITH_MPI", "-isystem", NVTX_DIR, JOB, "-o", "job", "-ldl")
    job = [tool("mpirun"), "-n", 2, "x3d2-prof", "run", "--mpi", "-o", "job.json", "--", "./job"]
    installed.run(*job, env=MPI_SETTINGS | {"OMPI_MCA_plm": "isolated"})  # there is no ssh on PATH
    assert "Slowest rank: 1" in installed.run("x3d2-prof", "report", "job.json").stdout

    script = "import x3d2_nvtx; print(x3d2_nvtx.read_profile('job.json').to_json(orient='records'))"
    rows = json.loads(installed.run("python", "-c", script).stdout)
    waits = {row["rank"]: row for row in rows if row["path"] == "step > MPI_Barrier@MPI"}
    assert waits[0]["count"] == waits[1]["count"] == 5
    assert waits[0]["total_ns"] > 0.8e9 > waits[1]["total_ns"]


def test_it_reads_a_report_of_nsight_systems(installed):
    packed = SOURCE_DIR / "tests/prof/data/exports/torch_starved.sqlite.xz"
    Path("run.sqlite").write_bytes(lzma.decompress(packed.read_bytes()))
    assert "GPU idle:" in installed.run("x3d2-prof", "report", "run.sqlite").stdout


def test_it_finds_the_cupti_of_pip_in_the_programs_environment_and_then_in_its_own(tmp_path):
    own = Environment(tmp_path / "own [13]", wheel(), "nvidia-cuda-cupti")
    other = Environment(tmp_path / "other", "nvidia-cuda-cupti-cu12")

    def loaded_by(python):
        return own.run("x3d2-prof", "run", "--", python, "-c", AS_THE_DRIVER).stdout.strip()

    (cupti_13,) = own.prefix.glob("lib/**/libcupti.so.13")
    (cupti_12,) = other.prefix.glob("lib/**/libcupti.so.12")
    assert loaded_by("python") == loaded_by(sys.executable) == str(cupti_13)
    assert loaded_by(other.python) == str(cupti_12)

    # A program that is in no `bin` is in no environment.
    (other.prefix / "work").mkdir()
    (other.prefix / "work/python").symlink_to(Path(sys.executable).resolve())
    assert loaded_by(other.prefix / "work/python") == str(cupti_13)


def test_a_consumer_builds_against_it_with_no_other_nvtx(installed, quickstart):
    path = f"{installed.prefix}/bin:{os.environ['PATH']}"
    named = installed.run("python", "-m", "x3d2_nvtx", "--cmake-dir").stdout.strip()
    configure(quickstart, x3d2_nvtx_DIR=named, **NO_NVTX)
    assert f"{installed.prefix}/share/x3d2-nvtx/third-party" in build(quickstart)
    profiler = installed.prefix / "bin/x3d2-prof"
    assert counts(profiler, quickstart / "out/quickstart") == QUICKSTART_COUNTS

    for command in (manual("wheel cmake"), "cmake -B out"):
        shutil.rmtree(quickstart / "out")
        run("sh", "-ec", command, cwd=quickstart, env={"PATH": path})
        assert f"={named}\n" in (quickstart / "out/CMakeCache.txt").read_text()


@pytest.mark.parametrize("scheme", ["--target", "--prefix"])
def test_it_works_wherever_pip_puts_it(installed, tmp_path, scheme):
    folder = tmp_path / "a folder"
    installed.run("pip", "install", "--ignore-installed", scheme, folder, wheel())
    (module,) = folder.rglob("x3d2_nvtx/__init__.py")
    env = {"PYTHONPATH": module.parents[1]}
    named = installed.run("python", "-m", "x3d2_nvtx", "--cmake-dir", env=env).stdout
    assert named == f"{folder}/share/cmake/x3d2_nvtx\n"
    Path("phases.py").write_text(manual("phases.py"))
    profile = [folder / "bin/x3d2-prof", "run", "--sample", "--", "python", "phases.py"]
    assert "write@io" in installed.run(*profile).stderr


def test_pip_builds_it_from_a_git_url(tmp_path):
    environment = Environment(tmp_path / "venv", "nvtx")
    path = f"{environment.prefix}/bin:{os.environ['PATH']}"
    unoptimised = {"SKBUILD_CMAKE_BUILD_TYPE": "None"}  # which is quicker to compile
    run("sh", "-ec", manual("wheel from git"), cwd=SOURCE_DIR, env={"PATH": path, **unoptimised})
    Path("phases.py").write_text(manual("phases.py"))
    assert "write@io" in environment.follow("wheel run").stderr
    assert environment.run("python", "-m", "x3d2_nvtx", "--cmake-dir").stdout.startswith(
        str(environment.prefix)
    )
