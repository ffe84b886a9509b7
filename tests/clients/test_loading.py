"""A rule that stands in a client's own files reaches the real client's model once, with and without Chain's hooks."""

import pytest

from hub.agents.setup.connect import obstacle_in
from hub.clients.setup import all_setups
from hub.delivery.log import last_calls
from hub.delivery.table import publish
from hub.home.paths import repo_notes
from tests.support.delivery import write_note

pytestmark = [pytest.mark.clients, pytest.mark.slow]

DONE = {"text": "Done."}
RULE = "Answer in British English"
IMPORTED = "The words of another file"
only_claude = pytest.mark.parametrize("rig", ["claude"], indirect=True)


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def export(chain, project, scopes):
    for summary, paths in scopes.items():
        write_note(repo_notes(project), summary, paths=paths)
    publish(chain.home)
    chain.run("export", "claude", cwd=project)


@pytest.fixture
def in_agents_file(chain, project):
    learning = write_note(repo_notes(project), RULE, line_in="AGENTS.md")
    publish(chain.home)
    write(project, {"AGENTS.md": f"- {RULE} <!-- {learning} -->\n"})


@only_claude
@pytest.mark.parametrize("has_hooks", [True, False])
def test_an_exported_rule_arrives_once(rig, chain, project, has_hooks):
    ways = ("read", "write", "edit", "print", "append")
    write(project, {f"{way}/a.txt": "one\n" for way in ways} | {"other.md": IMPORTED})
    export(chain, project, {f"Take care to {way} well, as @../../other.md says": [f"{way}/**"] for way in ways})
    if not has_hooks:
        chain.run("setup", "claude", "--remove")
    calls = [
        rig.read("read/a.txt"),
        rig.write("write/new.txt", "one"),
        rig.edit("edit/a.txt", "one", "two"),
        rig.shell("sed -n '1,5p' print/a.txt"),
        rig.shell("echo two >> append/a.txt"),
        rig.shell("touch read/a.txt write/a.txt edit/a.txt print/a.txt"),
    ]

    turn = rig.turn("Start with read/a.txt.", *calls, DONE)

    for before, way in enumerate(ways[:4], 1):
        assert turn.times(f"care to {way} well") == [0] * before + [1] * (7 - before), way
    assert turn.times("care to append well")[-1] == has_hooks  # the client loads nothing for such a command
    assert not any(turn.times(IMPORTED))


@only_claude
def test_an_exports_globs_mean_what_the_scope_does(rig, chain, project):
    cases = [  # a scope, a file outside it and one inside
        (["lib/"], "web/lib/a.txt", "lib/x/a.txt"),
        (["*.py"], "web/a.py", "a.py"),
        (["bin/*"], "bin/x/a", "bin/a"),
        (["doc/**.{md,rst}"], "doc/a.txt", "doc/x/a.rst"),
        (["app/[id]/**"], "app/i/a.txt", "app/[id]/a.txt"),
        (["src/**", "!**/*_test.go"], "src/x/a_test.go", "src/x/a.go"),
    ]
    paths = [path for _, *pair in cases for path in pair]
    write(project, dict.fromkeys(paths, "one\n"))
    export(chain, project, {f"Rule number {number}": case[0] for number, case in enumerate(cases)})
    chain.run("setup", "claude", "--remove")

    turn = rig.turn("Look around.", *map(rig.read, paths), DONE)

    assert [turn.times(f"Rule number {number}").index(1) for number in range(6)] == [2, 4, 6, 8, 10, 12]


@pytest.mark.parametrize("elsewhere", [{}, {"CLAUDE.md": "# Mine\n", "shop/AGENTS.override.md": "# Mine\n"}])
def test_a_line_arrives_once_whether_or_not_its_file_is_loaded(rig, project, in_agents_file, elsewhere):
    write(project.parent, elsewhere)

    assert rig.turn("Hello.", DONE).times(RULE) == [1]


def test_a_line_arrives_once_in_a_subfolder(rig, project, in_agents_file):
    write(project, {"CLAUDE.md": "@AGENTS.md\n", "GEMINI.md": "@AGENTS.md\n", "web/a.txt": "one\n"})
    rig.project = project / "web"

    assert rig.turn("Hello.", DONE).times(RULE) == [1 + rig.repeats_imports]


@pytest.mark.parametrize(
    ("rig", "flag"),
    [("pi", "--no-context-files"), ("copilot", "--no-custom-instructions"), ("claude", "--setting-sources=user")],
    indirect=["rig"],
)
def test_a_line_arrives_when_the_client_is_told_to_load_no_file(rig, in_agents_file, flag):
    assert rig.run([rig.name, flag, "-p", "Hello."], [DONE]).times(RULE) == [1]


@pytest.mark.parametrize("rig", ["pi", "opencode"], indirect=True)
def test_approving_hides_no_file_that_was_read_for_want_of_a_shared_one(rig, chain, project):
    write(project, {"CLAUDE.md": f"- {IMPORTED}\n"})
    chain.learn(RULE, edit=("--destination", "repo"), cwd=project)

    turn = rig.turn("Hello.", DONE)

    assert turn.times(IMPORTED) == turn.times(RULE) == [1]


@pytest.mark.parametrize(
    ("rig", "files"),
    [
        ("claude", {".claude/settings.json": '{"disableAllHooks": true}'}),
        ("gemini", {".gemini/settings.json": '{"hooksConfig": {"enabled": false}}'}),
    ],
    indirect=["rig"],
)
def test_a_checkout_that_doctor_warns_of_gets_no_hook(rig, chain, project, files):
    write(project, files | {"../.gemini/trustedFolders.json": f'{{"{project}": "TRUST_FOLDER"}}'})

    rig.turn("Hello.", DONE)

    assert last_calls(chain.home) == {}
    (setup,) = (setup for setup in all_setups() if setup.name == rig.name)
    assert "stops all hooks" in obstacle_in(setup, project).cause


@only_claude
def test_a_line_reaches_each_kind_of_subagent_once(rig, in_agents_file):
    steps = []
    for kind in ("Explore", "general-purpose"):
        task = {"description": "Look", "prompt": "Look around.", "subagent_type": kind, "run_in_background": False}
        steps += [{"tool": "Agent", "args": task}, DONE]

    assert rig.turn("Delegate.", *steps, DONE).times(RULE) == [1] * 5
