"""Conan, vcpkg and dpkg each install the library, and a consumer builds against that."""

import json
import os
import shutil
from pathlib import Path

from consuming import WITH_NVTX, build, configure
from harness import BUILD_DIR, SOURCE_DIR, run
from installing import QUICKSTART_COUNTS, counts, manual, release


def check_consumer(project, package, installed):
    assert f"-I{package}" in build(project)
    assert (
        counts(installed.prefix / "bin/x3d2-prof", project / "out/quickstart") == QUICKSTART_COUNTS
    )


def test_conan(quickstart, installed, tmp_path):
    env = {"CONAN_HOME": tmp_path / "conan", "APP": quickstart, **WITH_NVTX}
    run("conan", "profile", "detect", env=env)
    run("conan", "remote", "disable", "*", env=env)
    requirements = "[requires]\nx3d2-nvtx/[>=1.2]\n[generators]\nCMakeToolchain\nCMakeDeps\n"
    (quickstart / "conanfile.txt").write_text(requirements)
    result = run("sh", "-ec", manual("conan commands"), cwd=SOURCE_DIR, env=env)
    assert f"x3d2-nvtx/{release()}#" in result.stderr
    check_consumer(quickstart, tmp_path / "conan", installed)


def test_vcpkg(quickstart, installed, tmp_path):
    (quickstart / "vcpkg.json").write_text(json.dumps({"dependencies": ["x3d2-nvtx"]}))
    root = shutil.copytree(os.environ["VCPKG_ROOT"], tmp_path / "vcpkg")
    shutil.copy(shutil.which("vcpkg"), root)  # or the toolchain would download one
    settings = {"VCPKG_DISABLE_METRICS": 1, "VCPKG_FORCE_SYSTEM_BINARIES": 1}
    env = {"VCPKG_ROOT": root, "VCPKG_BINARY_SOURCES": "clear", "APP": quickstart, **settings}
    result = run("sh", "-ec", manual("vcpkg commands"), cwd=SOURCE_DIR, env=env | WITH_NVTX)
    assert f"-> {release()}" in result.stdout and "post-build check problem" not in result.stdout
    check_consumer(quickstart, quickstart / "out/vcpkg_installed", installed)


def test_dpkg(quickstart, tmp_path):
    Path("build").mkdir()
    Path("build/install").symlink_to(BUILD_DIR)
    run("sh", "-ec", manual("deb command"))
    (package,) = Path("dist").glob(f"x3d2-nvtx_{release()}_*.deb")
    depends = run("dpkg-deb", "--field", package, "Depends").stdout
    assert "libdw1" in depends and "libsqlite3-0" in depends

    # Into a root of its own, with a copy of the machine's list of packages for the dependencies.
    root = tmp_path / "root"
    database = root / "var/lib/dpkg"
    for folder in ("info", "updates"):
        (database / folder).mkdir(parents=True)
    for name in ("status", "info/format"):
        shutil.copy(f"/var/lib/dpkg/{name}", database / name)
    # The package's script calls ldconfig, which must leave the machine's cache alone.
    Path("ldconfig").write_text(f'#!/bin/sh\nexec /sbin/ldconfig -n "{root}/usr/lib"\n')
    Path("ldconfig").chmod(0o755)
    dpkg = ["env", f"PATH={tmp_path}:{os.environ['PATH']}:/sbin", "dpkg", f"--root={root}"]
    dpkg += [f"--log={tmp_path}/log", "--force-not-root,script-chrootless", "--no-triggers"]
    run(*dpkg, "--install", package)
    licences = (root / "usr/share/doc/x3d2-nvtx/copyright").read_text()
    assert "the x3d2-nvtx contributors" in licences and "holds code of CLI11" in licences

    configure(quickstart, CMAKE_PREFIX_PATH=root / "usr", **WITH_NVTX)
    assert f"-I{root}/usr/include" in build(quickstart)
    assert counts(root / "usr/bin/x3d2-prof", quickstart / "out/quickstart") == QUICKSTART_COUNTS
    run(*dpkg, "--remove", "x3d2-nvtx")
    assert not (root / "usr").exists()
