"""Puts the libraries that x3d2-prof links, and their licences, into an unpacked wheel.

auditwheel cannot: it takes a wheel's programs to lie in site-packages, and ours go to the prefix.
"""

import json
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

# Apart from the recorders, whose folder may be put on the profiled program's LD_LIBRARY_PATH.
CARRIED = "libexec/x3d2-nvtx/third-party"
COMPILED_IN = {"cli11", "fmt", "nlohmann_json", "libstdcxx-devel_linux-64", "libgcc-devel_linux-64"}
NOTICE = """\
x3d2-prof holds code of the conda-forge packages below, whose licences are in this folder. SQLite is
in the public domain. The shared libraries are unchanged, and you may replace them: they are
installed in {carried}. The source of elfutils is at
https://sourceware.org/elfutils/ftp/, and elfutils/recipe has the script and patches that built it.

{packages}
"""


@dataclass
class Package:
    name: str
    summary: str
    files: list[str]
    info: Path


def installed_packages(tools: Path) -> list[Package]:
    records = [json.loads(path.read_text()) for path in sorted(tools.glob("conda-meta/*.json"))]
    return [
        Package(
            record["name"],
            "{name} {version} ({license})\n    {url}".format(**record),
            record["files"],
            Path(record["extracted_package_dir"], "info"),
        )
        for record in records
    ]


def patchelf(*arguments: str | Path) -> str:
    return subprocess.check_output(["patchelf", *arguments], text=True)


def carry_libraries(module: Path, tools: Path, folder: Path) -> None:
    """Copies all that `module` needs but the C library, which is not in the tools' `lib`."""
    for name in patchelf("--print-needed", module).split():
        if (tools / "lib" / name).exists() and not (folder / name).exists():
            shutil.copy(tools / "lib" / name, folder / name)
            carry_libraries(folder / name, tools, folder)


def carry_licences(tools: Path, libraries: Path, folder: Path) -> None:
    files = {f"lib/{library.name}" for library in libraries.iterdir()}
    installed = installed_packages(tools)
    carried = [each for each in installed if each.name in COMPILED_IN or files & {*each.files}]
    for package in carried:
        if (package.info / "licenses").exists():
            shutil.copytree(package.info / "licenses", folder / package.name)
        if "(LGPL" in package.summary:
            shutil.copytree(package.info / "recipe", folder / package.name / "recipe")
    # The LGPL and GCC's exception are additions to the GPL, whose text their packages leave out.
    (patcher,) = (each for each in installed if each.name == "patchelf")
    shutil.copy(patcher.info / "licenses/COPYING", folder / "GPL-3.0.txt")
    shutil.copy(tools / "share/licenses/gcc/RUNTIME.LIBRARY.EXCEPTION", folder)
    summaries = "\n".join(package.summary for package in carried)
    (folder / "NOTICE.txt").write_text(NOTICE.format(carried=CARRIED, packages=summaries))


def main(tools: Path, wheel: Path) -> None:
    (prefix,) = wheel.glob("*.data/data")
    (metadata,) = wheel.glob("*.dist-info")
    command, libraries = prefix / "bin/x3d2-prof", prefix / CARRIED
    libraries.mkdir()
    carry_libraries(command, tools, libraries)
    carry_licences(tools, libraries, metadata / "licenses/third-party")

    # conda-forge's compiler writes its own folder into all that it links. RPATH, unlike RUNPATH,
    # wins over a cluster's LD_LIBRARY_PATH.
    for module in (command, *libraries.parent.glob("*.so")):
        patchelf("--remove-rpath", module)
    patchelf("--force-rpath", "--set-rpath", f"$ORIGIN/../{CARRIED}", command)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
