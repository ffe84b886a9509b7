"""Each kind of clause, on each real client: what is refused never happens, and no finish is held twice."""

import pytest

from tests.clients.rig import having
from tests.support.delivery import add_note

pytestmark = [pytest.mark.clients, pytest.mark.slow]

COMMAND = "Make scratch folders with mktemp"
FILE = "Never edit an applied migration"
CONTENT = "Log with structlog, not print"
PAUSED = "Leave the changelog to the release script"
REMINDED = "Keep each page of the manual short"
STEP = "Run the generator after changing a schema"
DONE = {"text": "Done."}


def add_check(chain, summary, level, **clause):
    add_note(chain, summary, enforce=level, check=(clause,))


def told_at(turn, text):
    """The numbers of the steps that the model was told `text` in answer to."""
    counts = turn.times(text)
    return [number for number in range(len(counts) - 1) if counts[number + 1] > counts[number]]


def test_a_breach_is_refused_before_it_happens_and_a_pause_yields_to_a_knowing_repeat(rig, chain, project):
    originals = {"db/0001.sql": "select 1;\n", "app.py": "import os\n"}
    (project / "db").mkdir()
    for name, text in originals.items():
        (project / name).write_text(text)
    add_check(chain, COMMAND, "block", kind="command", commands=["mkdir"])
    add_check(chain, FILE, "block", kind="file", paths=["db/**"], only="existing")
    add_check(chain, CONTENT, "block", kind="content", text=[r"print\("], paths=["**/*.py"])
    add_check(chain, PAUSED, "pause", kind="file", paths=["CHANGES"])
    add_check(chain, REMINDED, "remind", kind="file", paths=["docs/**"])
    add_check(chain, STEP, "block", kind="step", paths=["db/**"], commands=["ls db"])
    append = rig.shell("echo entry >> CHANGES")

    turn = rig.turn(
        "Go on.",
        [rig.read("db/0001.sql"), rig.read("app.py")],
        rig.shell("mkdir scratch"),
        rig.edit("db/0001.sql", "select 1;", "select 2;"),
        rig.shell("echo 'select 3;' > db/0001.sql"),
        rig.edit("app.py", "import os", "print(1)"),
        rig.write("new.py", "print(2)"),
        rig.shell("echo 'print(3)' >> app.py"),
        [append, append],  # written together, so the second is no answer to the refusal of the first
        append,
        rig.write("docs/a.md", "# A"),
        rig.write("db/0002.sql", "select 4;"),
        rig.shell("ls db"),
        DONE,
    )

    assert told_at(turn, COMMAND) == [1]
    assert told_at(turn, FILE) == [2, 3]
    assert told_at(turn, CONTENT) == [4, 5, 6]
    assert told_at(turn, PAUSED) == [7]
    assert told_at(turn, REMINDED) == [9]
    assert told_at(turn, STEP) == []  # it had passed by the finish
    assert {name: (project / name).read_text() for name in originals} == originals
    assert not (project / "scratch").exists() and not (project / "new.py").exists()
    assert (project / "CHANGES").read_text() == "entry\n"
    assert (project / "docs/a.md").exists() and (project / "db/0002.sql").exists()


@pytest.mark.parametrize("rig", having("delegate"), indirect=True)
def test_calls_of_a_subagents_first_reply_are_no_repeat_of_each_other(rig, chain, project):
    add_check(chain, PAUSED, "pause", kind="file", paths=["CHANGES"])
    together = [rig.shell("echo one >> CHANGES"), rig.shell("echo two >> CHANGES")]
    repeat = rig.shell("echo three >> CHANGES")
    wait = rig.shell("sleep 1")  # no real model answers before the session's transcript is begun

    rig.turn("Delegate.", wait, rig.delegate("Note it."), together, repeat, DONE, DONE)

    assert (project / "CHANGES").read_text() == "three\n"


def test_a_step_holds_a_command_until_it_has_passed_and_the_finish_once(rig, chain, project):
    (project / "generate").write_text("test -e ready\n")
    before = ["touch released", "finish"]
    add_check(chain, STEP, "block", kind="step", paths=["*.proto"], commands=["sh generate"], before=before)
    release = rig.shell("touch released")
    steps = [
        rig.write("a.proto", "message A {}"),
        release,
        rig.shell("sh generate"),  # it fails
        release,
        rig.shell("touch ready && sh generate"),
        release,
        rig.write("b.proto", "message B {}"),
        DONE,
        rig.shell("ls"),
        DONE,
    ]

    turn = rig.held_turn("Add a field.", *steps)

    assert len(turn.requests) == len(steps)
    # Where no exit status is reported, the step that failed counts too.
    assert told_at(turn, STEP) == ([1, 3, 7] if rig.reports_exit_status else [1, 7])
    assert (project / "released").exists()
