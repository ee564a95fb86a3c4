"""Builds projects that use the package, away from this source tree."""

import os
import re
import shutil

from harness import BUILD_DIR, SOURCE_DIR, run

CMAKE = os.environ.get("CMAKE", "cmake")
NVTX_DIR = os.environ["NVTX3_INCLUDE_DIR"]
WITH_NVTX = {"NVTX3_ROOT": NVTX_DIR}
SYSTEM_COPIES = [
    dir for dir in ("/usr/include", "/usr/local/include") if os.path.exists(f"{dir}/nvtx3")
]
NO_NVTX = {
    "CMAKE_DISABLE_FIND_PACKAGE_CUDAToolkit": "ON",
    "CMAKE_IGNORE_PATH": ";".join([NVTX_DIR, *SYSTEM_COPIES]),
}


def moved_install(folder):
    run(CMAKE, "--install", BUILD_DIR, "--prefix", folder / "first")
    return (folder / "first").rename(folder / "moved")


def copy_project(source, folder, *extra_files):
    shutil.copytree(SOURCE_DIR / source, folder)
    for name in extra_files:
        shutil.copy(SOURCE_DIR / "tests/bindings" / name, folder)
    return folder


def configure(project, status=0, **variables):
    definitions = [f"-D{name}={value}" for name, value in variables.items()]
    command = [CMAKE, "-S", project, "-B", project / "out", *definitions]
    return run(*command, env={"NVTX3_ROOT": ""}, status=status)


def build(project, *targets):
    """Returns the commands that it ran."""
    return run(CMAKE, "--build", project / "out", "-v", "--target", "all", *targets).stdout


def link_line(commands, program):
    return re.search(rf"^.* -o {program}\b.*$", commands, re.MULTILINE)[0]


def from_manual(page, marker):
    """The code block that follows `<!-- marker -->`."""
    text = (SOURCE_DIR / page).read_text()
    return re.search(rf"<!-- {marker} -->\n```\w*\n(.*?)```", text, re.DOTALL)[1]
