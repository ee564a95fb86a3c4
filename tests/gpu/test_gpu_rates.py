"""The rates in x3d2-prof's summary agree with what the examples measure in the same run."""

import json

import pytest
from harness import program
from prof.profiling import cells, prof

PREFIXES = {"G": 1e9, "T": 1e12}


def figures_and_summary(name, *options):
    result = prof("run", "--", program(name), "--json", *options)
    return [json.loads(line) for line in result.stdout.splitlines()], result.stderr


def gpu_rate(summary, name, unit):
    number, shown_unit, clock = cells(summary, name)[-1].split()
    assert (shown_unit[1:], clock) == (unit, "GPU"), summary
    return float(number) * PREFIXES[shown_unit[0]]


def test_each_matrix_product_shows_its_flops():
    figures, summary = figures_and_summary("matmul", "--repeat", 20)
    assert len(figures) == 5
    for own in figures:
        shown = gpu_rate(summary, f"{own['kernel']}@matmul", "FLOP/s")
        assert shown == pytest.approx(own["tflops"] * 1e12, rel=0.1), summary


def test_a_sweep_shows_its_bandwidth():
    [own], summary = figures_and_summary("jacobi", "--kernel", "fused", "--bandwidth")
    shown = gpu_rate(summary, "sweep", "B/s")
    assert shown == pytest.approx(own["gbytes_per_second"] * 1e9, rel=0.1), summary
