from harness import SOURCE_DIR, program
from spying import Spied


def test_every_kind_of_event_arrives():
    seen = Spied(program("c_program"))
    assert seen.lines == [
        "start request@io",
        "push step",
        "push write@io",
        "pop step",
        "pop write@io",
        "end request@io",
        "push (null)",
        "mark signed",
        "mark residual",
        "pop (null)",
    ]
    assert (seen.stdout, seen.stderr) == ("1 3", "")


def test_attributes_and_the_call_site_arrive():
    seen = Spied(program("c_program"))
    write = seen.first("push write@io")
    assert (int(write.color), write.category, write.payload) == (0xFF76B900, "2", "4096")
    assert seen.first("mark signed").payload == "-7"
    assert seen.first("mark residual").payload == "0.5"
    source = (SOURCE_DIR / "tests/bindings/c_program.c").read_text().splitlines()
    assert write.file.endswith("c_program.c") and '"write"' in source[int(write.line) - 1]


def test_the_variable_switches_it_off():
    seen = Spied(program("c_program"), env={"X3D2_NVTX": "off"})
    assert (seen.lines, seen.stdout) == ([], "0 1")
