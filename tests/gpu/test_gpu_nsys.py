"""Nsight Systems shows each range with the kernels that it launched."""

import re
from collections import defaultdict

from examples.jacobi_model import flags, mpirun
from harness import nsys_command, nsys_counts, nsys_profile, nsys_stats, program


def profile(folder, name, **options):
    """Returns the count of each range, and for each range the count of each kernel in it."""
    report = folder / "report"
    nsys_profile(report, program(name), *flags(**options), trace="nvtx,cuda")
    kernels = defaultdict(dict)
    for row in nsys_stats(report, "nvtx_kern_sum"):
        kernel = re.sub(r"^(void )?(\w+::)*|[<(].*", "", row["Kernel Name"])
        kernels[row["NVTX Range"]][kernel] = int(row["Kern Inst"])
    return nsys_counts(report), kernels


def span(row):
    return int(row["Start (ns)"]), int(row["Start (ns)"]) + int(row["Duration (ns)"])


def test_reference_at_full_size(tmp_path):
    counts, kernels = profile(tmp_path, "jacobi", backend="cuda", size=16384, kernel="reference")
    assert counts == {":main_loop": 1, ":loop1": 1000, ":loop2": 1000}
    assert kernels[":loop1"] == {"sweep": 1000}
    assert kernels[":loop2"] == {"copy_back": 1000}


def test_snapshot_stages(tmp_path):
    snapshots = dict(snapshot_every=21, snapshot_stride=8, snapshot_dir=tmp_path)
    counts, kernels = profile(tmp_path, "jacobi", size=2048, iterations=42, **snapshots)
    for stage in ["Snapshot", "DevicePack", "DeviceToHost", "Write"]:
        assert counts[f"io:IO_{stage}"] == 2
    assert kernels["io:IO_DevicePack"] == {"pack": 2}
    assert kernels[":blocked_pass"] == {"blocked_pass": 2}


def test_halos_travel_through_pinned_memory_while_the_interior_is_computed(tmp_path):
    nsys = nsys_command("rank%q{OMPI_COMM_WORLD_RANK}", trace="nvtx,cuda")
    mpirun(2, *nsys, program("jacobi"), *flags(backend="cuda", iterations=401), cwd=tmp_path)
    overlapping = 0
    for rank in range(2):
        trace = nsys_stats(tmp_path / f"rank{rank}", "cuda_gpu_trace")
        passes = [span(row) for row in trace if "blocked_pass" in row["Name"]]
        halos = [row for row in trace if row["Bytes (MB)"] and float(row["Bytes (MB)"]) > 1]
        assert len(passes) == len(halos) == 2 * 20
        assert all({row["SrcMemKd"], row["DstMemKd"]} == {"Pinned", "Device"} for row in halos)
        overlapping += sum(
            any(start < until and since < end for since, until in passes)
            for start, end in map(span, halos)
        )
    # Ranks that share a GPU take turns on it, so some copies meet the other rank's kernel instead.
    assert overlapping >= 10


def test_matmul(tmp_path):
    counts, kernels = profile(tmp_path, "matmul", size=512, repeat=3)
    steps = dict(setup=1, copy_to_device=2, double_precision=1, warm_up=5, check=5, copy_to_host=6)
    steps |= dict(naive=3, tiled=3, tuned=3, tensor=3, cublas=3)
    ours = {name: count for name, count in counts.items() if name.startswith("matmul:")}
    assert ours == {f"matmul:{name}": count for name, count in steps.items()}
    for name in ["naive", "tiled", "tuned"]:
        assert kernels[f"matmul:{name}"] == {name: 3}
    assert kernels["matmul:tensor"]["tensor"] == 3 and "split" in kernels["matmul:tensor"]
    assert any(
        "gemm" in row["Kernel Name"] and row["NVTX Range"] == "matmul:cublas"
        for row in nsys_stats(tmp_path / "report", "nvtx_kern_sum")
    )
