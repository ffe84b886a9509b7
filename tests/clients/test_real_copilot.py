"""What only the real Copilot CLI can show: its exports, Claude Code's hook, a patch, and a Chain that is gone."""

import shutil

import pytest

from hub.delivery.log import last_calls
from hub.delivery.table import publish
from hub.home.paths import repo_notes
from tests.support.chain import EXECUTABLE, write_files
from tests.support.delivery import add_note, write_note

pytestmark = [pytest.mark.clients, pytest.mark.slow, pytest.mark.parametrize("rig", ["copilot"], indirect=True)]

DONE = {"text": "Done."}
RULE = "Answer in British English"
GUARD = "Make scratch files with mktemp"


@pytest.mark.parametrize("has_hooks", [True, False])
def test_an_exported_rule_arrives_once_and_for_its_files(rig, chain, project, has_hooks):
    cases = [  # a scope, a file outside it and one inside
        (["lib/"], "web/lib/a.txt", "lib/x/a.txt"),
        (["bin/*"], "bin/x/a", "bin/a"),
        (["doc/**.{md,rst}"], "doc/a.txt", "doc/x/a.rst"),
        (["app/[id]/**"], "app/i/a.txt", "app/[id]/a.txt"),
    ]
    paths = [path for _, *pair in cases for path in pair]
    write_files(project, dict.fromkeys([*paths, "edit/a.txt"], "one\n"))
    for number, scope in enumerate([*(case[0] for case in cases), ["edit/**"]]):
        write_note(repo_notes(project), f"Rule number {number}", paths=scope)
    publish(chain.home)
    chain.run("export", "copilot", cwd=project)
    if not has_hooks:
        chain.run("setup", "copilot", "--remove")

    turn = rig.turn("Look around.", *map(rig.read, paths), rig.edit("edit/a.txt", "one", "two"), DONE)

    for number in range(4):
        before = 2 * number + 2
        assert turn.times(f"Rule number {number}") == [0] * before + [1] * (10 - before), number
    assert turn.times("Rule number 4")[-1] == has_hooks  # the client loads nothing for an edit


@pytest.mark.parametrize("has_own_hooks", [True, False])
def test_the_hook_in_claude_codes_settings_acts_once(rig, chain, project, user_home, has_own_hooks):
    learning = write_note(repo_notes(project), RULE, line_in=".claude/CLAUDE.md")  # Claude Code would load it
    add_note(chain, GUARD, enforce="pause", check=({"kind": "command", "commands": ["touch"]},))
    write_files(project, {".claude/CLAUDE.md": f"- {RULE} <!-- {learning} -->\n"})
    chain.run("setup", "claude")
    shutil.copy(user_home / ".claude/settings.json", project / ".claude")  # it reads only a project's
    if not has_own_hooks:
        chain.run("setup", "copilot", "--remove")
    touch = rig.shell("touch one")

    turn = rig.run([*rig.command, "--trust-folder", "-p", "Go on."], [touch, touch, DONE])

    assert turn.times(RULE) == [1, 1, 1]
    assert turn.times("Denied by preToolUse hook") == [0, 1, 1] and (project / "one").exists()
    assert list(last_calls(chain.home)) == ["copilot"]


def test_a_patch_is_checked(rig, chain, project):
    add_note(chain, GUARD, enforce="block", check=({"kind": "file", "paths": ["scratch.txt"]},))
    rig.env["COPILOT_MODEL"] = "gpt-5.4"  # it gives `apply_patch` to such models only
    patches = [f"*** Begin Patch\n*** Add File: {name}\n+one\n*** End Patch\n" for name in ("scratch.txt", "a.txt")]

    rig.turn("Go on.", *({"tool": "apply_patch", "args": {"input": patch}} for patch in patches), DONE)

    assert [path.name for path in project.glob("*.txt")] == ["a.txt"]


def test_a_chain_that_is_gone_blocks_no_tool_and_is_reported(rig, project, user_home):
    hooks = user_home / ".copilot/hooks/chain.json"
    hooks.write_text(hooks.read_text().replace(EXECUTABLE, "/gone/chain"))

    turn = rig.turn("Go on.", rig.shell("touch one"), DONE)

    assert (project / "one").exists() and turn.output.count("Chain could not start") == 1
