"""support/nsys starts Nsight Systems again only if it failed before launching the program."""

import pytest
from harness import SOURCE_DIR, run

# What Nsight Systems 2025.3 prints when a read from its agent fails, at three moments of a run.
IN_HANDSHAKE = "End of file"
AFTER_HANDSHAKE = "[QuadDCommon::tag_message*] = Local Endpoint is not available."
LATER = "Connection to Agent lost. This is most likely a bug. Internal reason: 'End of file'."


@pytest.mark.parametrize(
    ("verb", "error", "status", "starts"),
    [
        ("profile", IN_HANDSHAKE, 1, 2),
        ("profile", AFTER_HANDSHAKE, 1, 2),
        ("profile", LATER, 1, 1),
        ("profile", IN_HANDSHAKE, 0, 1),
        ("profile", "", 143, 1),
        ("stats", IN_HANDSHAKE, 1, 1),
    ],
)
def test_starts_and_what_is_passed_on(tmp_path, verb, error, status, starts):
    mock = tmp_path / "nsys"
    mock.write_text('#!/bin/sh\necho "$1"; echo "$2" >&2; exit "$3"\n')
    mock.chmod(0o755)
    command = [SOURCE_DIR / "tests/support/nsys", verb, error, status]
    result = run(*command, env={"X3D2_NVTX_REAL_NSYS": mock}, status=status)
    assert result.stdout.split() == [verb] * starts
    assert result.stderr.strip() == "\n".join([error] * starts)
