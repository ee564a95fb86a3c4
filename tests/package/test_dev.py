"""./dev on a machine where packages cannot be installed. Every tool that it calls is a stand-in."""

import shutil

import pytest
from harness import SOURCE_DIR, run, tool

SAYS_IT_RAN = 'echo "ran ${0##*/}"'
STAND_INS = {
    "tools/c++": "exit 1",
    "tools/python3": "exit 1",
    "tools/sudo": 'exec "$@"',
    "tools/cmake": SAYS_IT_RAN,
    "tools/ctest": SAYS_IT_RAN,
    "build/demo/bin/x3d2-prof": SAYS_IT_RAN,
}


@pytest.fixture(params=["update", "install"])
def dev(request, tmp_path):
    failing_apt = {"tools/apt-get": f'[ "$1" != {request.param} ]'}
    for name, script in (STAND_INS | failing_apt).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / name).chmod(0o755)
    for name in ("bash", "dirname", "env", "nproc"):
        (tmp_path / "tools" / name).symlink_to(tool(name))
    script = shutil.copy(SOURCE_DIR / "dev", tmp_path)
    env = {"PATH": tmp_path / "tools", "CXX": "c++"}
    return lambda command, **options: run(script, command, env=env, **options)


@pytest.mark.parametrize(("command", "last_step"), [("demo", "x3d2-prof"), ("test", "ctest")])
def test_it_names_what_is_missing_and_goes_on(dev, command, last_step):
    result = dev(command)
    assert result.stdout.endswith(f"ran {last_step}\n")
    assert "libdw-dev" in result.stderr
    assert ("pytest" in result.stderr) == (command == "test")


def test_installing_alone_fails(dev):
    assert "libdw-dev" in dev("needs", status=1).stderr
