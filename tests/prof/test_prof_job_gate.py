"""The gate on the measured times of real MPI jobs."""

import manual
from harness import program


def test_two_jacobi_jobs_are_merged_compared_and_gated_by_the_manuals_commands(short_socket_paths):
    program("jacobi")
    *preparations, gate = manual.commands("prof-diff.md", "Comparing two jobs")
    for line in preparations:
        manual.shell(line)
    text = manual.shell(gate, status=1)
    assert text.count("(2 ranks, ") == 2 and "\n  main_loop: " in text.split("Slower by")[1]
    assert "No range is slower" in manual.shell(gate.replace("large", "small"))
