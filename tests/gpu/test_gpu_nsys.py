"""Nsight Systems shows each range with the kernels that it launched."""

import re
from collections import defaultdict

from examples.jacobi_model import flags
from harness import nsys_counts, nsys_profile, nsys_stats, program


def profile(folder, name, **options):
    """Returns the count of each range, and for each range the count of each kernel in it."""
    report = folder / "report"
    nsys_profile(report, program(name), *flags(**options), trace="nvtx,cuda")
    kernels = defaultdict(dict)
    for row in nsys_stats(report, "nvtx_kern_sum"):
        kernel = re.sub(r"^(void )?(\w+::)*|[<(].*", "", row["Kernel Name"])
        kernels[row["NVTX Range"]][kernel] = int(row["Kern Inst"])
    return nsys_counts(report), kernels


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
    assert kernels[":blocked_pass"] == {"blocked_pass": 4}


def test_matmul(tmp_path):
    counts, kernels = profile(tmp_path, "matmul", size=512, repeat=3)
    steps = dict(setup=1, copy_to_device=2, double_precision=1, warm_up=4, check=4, copy_to_host=5)
    steps |= dict(naive=3, tiled=3, tuned=3, cublas=3)
    ours = {name: count for name, count in counts.items() if name.startswith("matmul:")}
    assert ours == {f"matmul:{name}": count for name, count in steps.items()}
    for name in ["naive", "tiled", "tuned"]:
        assert kernels[f"matmul:{name}"] == {name: 3}
    assert any(
        "gemm" in row["Kernel Name"] and row["NVTX Range"] == "matmul:cublas"
        for row in nsys_stats(tmp_path / "report", "nvtx_kern_sum")
    )
