"""`run --mpi` counts each call once, and changes no result, under both MPIs and in each binding."""

import re
import sys
from pathlib import Path

import pytest
from harness import MPI_SETTINGS, SOURCE_DIR, run, tool
from profiling import actor, counts, load, prof, record, reported, rows

LOAD_PLUGINS = "import ctypes, sys; print([ctypes.CDLL(p).count_ranks() for p in sys.argv[1:]])"
NO_CALL = "No MPI call was timed"
BYPASSED = "finds with dlopen and dlsym bypass them"


def in_mpi(**calls):
    return {f"MPI_{name}@MPI": count for name, count in calls.items()}


def test_c(mpi):
    files, summary = mpi.profile(2, [mpi.build("calls.cpp", "-Wl,-z,relro,-z,now")])
    expected = {
        "step": 3,
        "step > halo": 3,
        "step > halo > MPI_Sendrecv@MPI": 3,
        "step > halo > MPI_Irecv@MPI": 3,
        "step > halo > MPI_Isend@MPI": 3,
        "step > halo > MPI_Waitall@MPI": 3,
        "step > MPI_Allreduce@MPI": 3,
    }
    expected |= in_mpi(Init=1, Send=2, Finalize=1)
    expected |= in_mpi(File_open=1, File_write_at_all=1, File_set_view=1, File_close=1)
    for file in files:
        assert counts(load(file)) == expected and not load(file)["open"]
    assert Path("ranks.bin").read_text() == "ab"
    assert ("large-count calls" in summary) == (mpi.name == "mpich")  # This Open MPI has none.
    assert BYPASSED not in summary

    total = {path: row["total_ns"] for path, row in rows(load(files[0])).items()}
    halo = sum(ns for path, ns in total.items() if path.startswith("step > halo > "))
    reduction = total["step > MPI_Allreduce@MPI"]
    waited = {name: int(row["MPI Time (ns)"]) for name, row in reported(files[0])[0].items()}
    assert halo > 0 and waited[":halo"] == halo and waited[":step"] == halo + reduction
    assert waited["MPI:MPI_Allreduce"] == reduction


@pytest.mark.parametrize("binding", ["MPIF_H", "USE_MPI", "USE_MPI_F08"])
def test_fortran(mpi, binding):
    files, summary = mpi.profile(2, [mpi.build("calls.F90", f"-D{binding}")])
    expected = in_mpi(Init_thread=1, Sendrecv=3, Allreduce=3, Send=1, Wait=1, Barrier=1)
    expected |= in_mpi(Irecv=1, Win_allocate=1, Win_free=1, File_open=1, File_close=1, Finalize=1)
    assert [counts(load(file)) for file in files] == [expected] * 2
    assert Path("from_fortran.bin").exists() and "large-count" not in summary
    moved = {
        path: row["values"]["sum"] for path, row in rows(load(files[0])).items() if "values" in row
    }
    assert moved == in_mpi(Sendrecv=3 * 4, Allreduce=3 * 4 * 4, Send=4, Irecv=4)


def test_the_table_agrees_with_the_header(mpi):
    Path("header.c").write_text("#include <mpi.h>")
    header = run(tool(f"mpicc.{mpi.name}"), "-E", "header.c").stdout
    table = (SOURCE_DIR / "tools/prof/recorder/mpi/calls.txt").read_text()
    calls = re.findall(r"^(MPI_\w+) +(\d+) +(\d+)\b", table, re.MULTILINE)
    assert len(calls) == table.count("\nMPI_") > 100
    for name, in_c, in_fortran in calls:
        if mpi.name == "openmpi" and "_from_group" in name:  # It has no MPI 4.
            continue
        declared = re.search(rf"\bint\s+{name}\s*\(([^)]*)\)", header)[1].split(",")
        parameters = [each for each in declared if each.strip() != "void"]
        assert not any(re.search(r"\b(double|float)\b", each) for each in parameters), name
        assert int(in_c) == len(parameters), name
        argc_and_argv = 2 * name.startswith("MPI_Init")
        strings = sum("char" in each for each in parameters[argc_and_argv:])
        assert int(in_fortran) == len(parameters) - argc_and_argv + 1 + strings, name


def test_two_mpis_outside_the_global_scope(mpis, short_socket_paths):
    Path("serial.c").write_text("int MPI_Init(void* argc, void* argv) { return 42; }")
    Path("user.c").write_text(
        "int MPI_Init(void*, void*); int count_ranks(void) { return MPI_Init(0, 0) + 1; }"
    )
    run(tool("cc"), "-shared", "-fPIC", "serial.c", "user.c", "-o", "serial.so")
    real = mpis["mpich"].build("plugin.cpp", "-shared", "-fPIC")
    command = [sys.executable, "-c", LOAD_PLUGINS, "./serial.so", real]
    profile, _ = record(["sh", "-c", '"$@" >ranks', "sh", *command], "--mpi", env=MPI_SETTINGS)
    assert Path("ranks").read_text() == "[43, 1]\n"
    assert counts(profile) == in_mpi(Init=2, Allreduce=1, Finalize=1)


def test_another_mpi_tool_still_sees_its_calls(mpi, monkeypatch):
    Path("tool.c").write_text(
        """#include <stdio.h>
        int PMPI_Finalize(void);
        int MPI_Finalize(void) { fputs("the other tool", stderr); return PMPI_Finalize(); }"""
    )
    run(tool("cc"), "-shared", "-fPIC", "tool.c", "-o", "tool.so")
    command = [mpi.build("uneven.cpp"), 1, 0]
    monkeypatch.setenv("LD_PRELOAD", str(Path("tool.so").resolve()))
    files, printed = mpi.profile(1, command)
    assert "the other tool" in printed and counts(load(files[0]))["MPI_Finalize@MPI"] == 1


def test_a_program_built_with_address_sanitizer(mpis):
    command = [mpis["mpich"].build("uneven.cpp", "-fsanitize=address"), 2, 0]
    no_plugins = {"HWLOC_PLUGINS_PATH": Path.cwd()}  # Those that MPICH's hwloc loads do leak.
    profile, _ = record(command, "--mpi", env=no_plugins)
    assert counts(profile)["transport > halo > MPI_Barrier@MPI"] == 2


def test_an_mpi_that_is_linked_statically_runs_without_times():
    Path("static.c").write_text(
        "int MPI_Barrier(int comm) { return comm; } int main(void) { return MPI_Barrier(0); }"
    )
    run(tool("cc"), "static.c", "-o", "static")
    profile, summary = record(["./static"], "--mpi")
    assert not profile["ranges"] and NO_CALL in summary and "statically" in summary


def test_a_call_with_no_mpi_behind_it_fails_and_says_so():
    probe = "import ctypes, sys; sys.exit(ctypes.CDLL(None).MPI_Barrier(0) == 0)"
    _, summary = record([sys.executable, "-c", probe], "--mpi")
    assert "called MPI_Barrier, but has loaded no MPI that defines it" in summary


def test_a_program_that_finds_a_weak_mpi_init_is_stopped_before_it_crashes():
    Path("weak.c").write_text(
        """__attribute__((weak)) int MPI_Init(void*, void*), MPI_Comm_rank(int, int*);
        int main(int rank, char** words) {
          return MPI_Init ? MPI_Init(0, 0), MPI_Comm_rank(0, &rank) : 0;
        }"""
    )
    run(tool("cc"), "weak.c", "-o", "weak")
    run("./weak")
    assert "tests for it without --mpi" in prof("run", "--mpi", "./weak", status=127).stderr


def test_a_programs_own_wrapper_over_pmpi_is_timed(mpi):
    files, printed = mpi.profile(1, [mpi.build("indirect.cpp", "-DOWN_WRAPPER")])
    assert "own barrier" in printed
    assert counts(load(files[0])) == in_mpi(Init=1, Barrier=1, Finalize=1)


def test_calls_through_a_handle_are_named_as_the_cause(mpi):
    files, printed = mpi.profile(1, [mpi.build("indirect.cpp", "-DHANDLE")])
    assert BYPASSED in printed and BYPASSED in prof("report", *files).stdout
    assert NO_CALL not in printed and not list(Path().glob("*.live"))


def test_a_communicator_from_a_group_is_timed(mpis):
    profile, _ = record([mpis["mpich"].build("indirect.cpp", "-DFROM_GROUP")], "--mpi")
    assert counts(profile) == in_mpi(Init=1, Comm_create_from_group=1, Finalize=1)


def test_spawned_workers_are_in_no_rank_and_are_mentioned(mpis, monkeypatch, short_socket_paths):
    # Open MPI shares no memory between jobs. Debian's MPICH cannot spawn.
    monkeypatch.setitem(MPI_SETTINGS, "OMPI_MCA_btl", "self,vader,tcp")
    monkeypatch.setitem(MPI_SETTINGS, "OMPI_MCA_btl_tcp_if_include", "lo")
    mpi = mpis["openmpi"]
    command = [mpi.build("indirect.cpp", "-DSPAWN")]
    own = in_mpi(Init=1, Comm_spawn=1, Comm_disconnect=1, Finalize=1)
    files, printed = mpi.profile(1, command)
    assert counts(load(files[0])) == own and "MPI_Comm_spawn started" in printed

    job, summary = record([*mpi.launcher(1), *command], "--mpi", env=MPI_SETTINGS)
    assert [counts(rank) for rank in job["ranks"]] == [own]
    assert counts(job)["worker"] == 2 and "MPI_Comm_spawn started" in summary
    job, summary = record([*mpi.launcher(1), *command], env=MPI_SETTINGS)
    assert "ranks" not in job and "MPI_Comm_spawn started" in summary


def test_a_program_without_mpi_is_recorded_as_ever():
    profile, summary = record(actor("push a pop"), "--mpi")
    assert counts(profile) == {"a": 1} and NO_CALL in summary and BYPASSED not in summary
    assert NO_CALL not in record(actor("push a pop"))[1]
