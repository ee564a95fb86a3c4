"""Profiles programs whose diagnosis is known, and counts the findings that are false or missed.

Exits with 1 if any is false, or if fewer than 90 % of the true ones are found.
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
from multiprocessing import Process
from pathlib import Path
from typing import NamedTuple

FINDING = re.compile(r"^(?:Slow[a-z ]+|Imbalance|Missing pop|Overhead):.*", re.M)


class Case(NamedTuple):
    scene: str
    finding: str = ""  # A pattern for its beginning. A healthy program has none.
    ranks: int = 0
    wait_policy: str = "active"
    flags: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        callers = f"{self.ranks} ranks" if self.ranks else "threads"
        passive = ["passive"] * (self.wait_policy == "passive")
        return ", ".join([self.scene, callers, *passive, *self.flags])


def rank(number: int, where: str) -> str:
    return rf"Slowest rank: {number}\. It [^.]*\S* m?s {where}\b"


def thread(name: str) -> str:
    return rf"Slowest thread: .*\(worker 1\).* in {name},"


SAMPLED = ("--sample",)
CASES = [
    Case("three_times", rank(1, "in solve"), 2),
    Case("three_times", rank(3, "in solve"), 4),
    Case("twice", rank(1, "in solve"), 2),
    Case("three_times_without_ranges", rank(1, "outside any range"), 2),
    Case("slow_worker", rank(2, "in task"), 4),
    Case("slow_worker_and_polling_master", rank(2, "in task"), 4),
    Case("waits_by_test_and_sleep", rank(1, "in solve"), 2),
    Case("waits_by_test_alone", rank(1, "in solve"), 2),
    Case("one_writes_by_mpi", rank(0, "in MPI_File_write_at"), 2),
    Case("one_is_blocked", rank(0, "in checkpoint"), 2),
    Case("long_serial_phase", rank(0, "in checkpoint"), 2),
    Case("short_serial_phase", rank(0, "in checkpoint"), 2),
    Case("output_at_the_end", rank(0, "in output"), 2),
    Case("slow_stage", rank(1, "in filter"), 3),
    Case("slow_master", rank(0, "in prepare"), 3),
    Case("slow_rank_changes", r"Imbalance: .* in MPI_Barrier@MPI \(in step\)", 2),
    Case("all_ranks_grow", "Slower over time: solve ", 2),
    Case("one_of_two", thread("relax")),
    Case("one_of_four", thread("relax")),
    Case("one_long_task", "Slowest thread: .* in task,"),
    Case("omp_uneven", thread("relax")),
    Case("omp_triangle", thread("row")),
    Case("omp_uneven_with_barrier", thread("relax"), wait_policy="passive"),
    Case("omp_uneven_with_barrier", thread("relax"), flags=SAMPLED),
    Case("omp_nowait", thread("uneven"), flags=SAMPLED),
    Case("omp_hidden_nowait", r"Slowest thread: .*\(worker 1\)", flags=SAMPLED),
    Case("grows", "Slower over time: solve "),
    Case("jumps", "Slower over time: solve "),
    Case("one_thread_grows", "Slower over time: particles "),
    Case("pop_always_missing", "Missing pop: step "),
    Case("pop_sometimes_missing", "Missing pop: step "),
    Case("even", ranks=2),
    Case("even", ranks=4),
    Case("even_without_ranges", ranks=2),
    Case("master_and_workers", ranks=3),
    Case("polling_master", ranks=4),
    Case("overlaps_by_testing", ranks=2),
    Case("pipeline", ranks=3),
    Case("all_write_by_mpi", ranks=2),
    Case("all_are_blocked", ranks=2),
    Case("one_sets_up", ranks=2),
    Case("steps_vary_together", ranks=2),
    Case("coupled_models", ranks=2),
    Case("transfers_of_two_sizes", ranks=2),
    Case("ping_pong", ranks=2),
    Case("background_writer", ranks=2),
    Case("slower_rank_starts_later", ranks=2),
    Case("even"),
    Case("omp_even"),
    Case("omp_even", flags=SAMPLED),
    Case("pool_of_mixed_tasks"),
    Case("spare_thread"),
    Case("spare_thread_never_woken"),
    Case("producer_and_consumer"),
    Case("shared_lock"),
    Case("one_sleeps_longer"),
    Case("uneven_start_up"),
    Case("slower_thread_starts_later"),
    Case("slower_thread_follows"),
    Case("warm_up"),
    Case("checkpoints"),
    Case("recursion"),
    Case("exit_in_recursion"),
    Case("exit_in_deep_recursion"),
]


def findings(case: Case, programs: Path, settings: dict[str, str]) -> list[str]:
    """Runs the case in the present folder, and leaves its profile there."""
    command = [f"{programs}/prof_{'rank' if case.ranks else 'thread'}_scenes", case.scene]
    launcher = ["--mpi", "mpirun", "-n", str(case.ranks)] if case.ranks else []
    profiler = [f"{programs}/x3d2-prof", "run", "-o", f"{case.scene}.json", *case.flags]
    settings = {**os.environ, **settings, "COLUMNS": "1000", "OMP_WAIT_POLICY": case.wait_policy}
    ran = subprocess.run(
        profiler + launcher + command, env=settings, capture_output=True, text=True
    )
    if ran.returncode != 0:
        raise RuntimeError(ran.stderr)
    return FINDING.findall(ran.stderr)


def compete() -> None:
    while True:
        pass


def measure(cases: list[Case], programs: Path) -> bool:
    found = false = 0
    for case in cases:
        given = findings(case, programs, {"OMPI_MCA_rmaps_base_oversubscribe": "1"})
        wrong = [each for each in given if not (case.finding and re.match(case.finding, each))]
        found += len(wrong) < len(given)
        false += bool(wrong)
        if case.finding and len(wrong) == len(given):
            print(f"missed: {case.name}")
        for each in wrong:
            print(f"false: {case.name}: {each}")
    faulty = sum(bool(case.finding) for case in cases)
    print(f"programs with a false finding: {false} of {len(cases)} (none is allowed)")
    print(f"true findings: {found} of {faulty} (at least 90 %)")
    return false == 0 and 10 * found >= 9 * faulty


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("programs", type=Path, help="the bin folder of a build")
    parser.add_argument("--competitors", type=int, default=0, help="busy processes to run beside")
    parser.add_argument("--only", default="", help="a pattern for the names of the cases to run")
    parser.add_argument("--rounds", type=int, default=1)
    parser.add_argument("--keep", type=Path, help="a folder to leave the profiles in")
    arguments = parser.parse_args()
    programs = arguments.programs.resolve()
    cases = [case for case in CASES if re.search(arguments.only, case.name)]
    if not cases:
        parser.error("--only matches no case")
    for _ in range(arguments.competitors):
        Process(target=compete, daemon=True).start()
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(arguments.keep or folder)
        return 0 if measure(cases * arguments.rounds, programs) else 1


if __name__ == "__main__":
    sys.exit(main())
