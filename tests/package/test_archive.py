import csv
import os
import shutil

from consuming import WITH_NVTX, build, configure, copy_project
from harness import BUILD_DIR, run


def test_from_the_archive_the_quickstart_builds_and_is_profiled(tmp_path):
    run(os.environ["CPACK"], "--config", BUILD_DIR / "CPackConfig.cmake", "-B", tmp_path / "packed")
    (archive,) = (tmp_path / "packed").glob("*.tar.gz")
    shutil.unpack_archive(archive, tmp_path / "unpacked")
    (prefix,) = (tmp_path / "unpacked").iterdir()

    project = copy_project("examples/quickstart", tmp_path / "quickstart")
    configure(project, CMAKE_PREFIX_PATH=prefix, **WITH_NVTX)
    build(project)
    table = tmp_path / "profile.csv"
    run(prefix / "bin/x3d2-prof", "run", "--csv", table, "--", project / "out/quickstart")
    counts = {row["Range"]: row["Instances"] for row in csv.DictReader(table.open())}
    assert counts == {":solve": "1", ":step": "10", "io:write": "10"}
