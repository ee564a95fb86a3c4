"""Instrumented functions, whose file and line come from debug information."""

from harness import program
from profiling import read_csv, record


def test_functions_show_their_source():
    _, summary = record([program("prof_instrumented")], "--flat", "--csv", "p.csv")
    (row,) = (row for name, row in read_csv("p.csv").items() if name.startswith("functions:fib"))
    assert (row["Instances"], row["Line"]) == ("177", "3")
    assert "instrumented.cpp:3" in summary
