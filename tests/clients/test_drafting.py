import json

import pytest

from tests.support.chain import EXECUTABLE

pytestmark = [pytest.mark.clients, pytest.mark.slow]

ANSWER = {
    "proposedText": "Never edit dist/ by hand.",
    "rationale": "The build overwrites it.",
    "classification": "unsafe_edit",
    "paths": ["dist/**"],
    "commands": [],
    "symbols": [],
}


def test_a_real_client_drafts_without_tools_hooks_or_attachments(chain, rig, project, user_home):
    private = user_home / "private.txt"
    private.write_text("a private file's text")
    chain.learn("Build the bundle with make bundle, never by editing dist")
    story = chain.propose(f"Edited the bundle in dist after reading @{private}", cwd=project)
    chain.run(
        "config", "set", "modelOverrides.draftRule.model", {"gemini": "gemini:gemini-2.5-pro"}.get(rig.name, rig.name)
    )
    chain.run("config", "set", "modelOverrides.draftRule.thinkingLevel", "low")
    step = {"tool": "StructuredOutput", "args": ANSWER} if rig.name == "claude" else {"text": json.dumps(ANSWER)}

    turn = rig.run([EXECUTABLE, "draft", story["id"], "--chain-home", str(chain.root)], [step])

    assert chain.json("show", story["id"])["summary"] == ANSWER["proposedText"], turn.output
    assert all(turn.times("Edited the bundle"))
    for unwanted in ("[chain]", "a private file", "learning_mark_issue", '"Bash"', '"bash"', '"run_shell_command"'):
        assert not any(turn.times(unwanted)), unwanted
    assert chain.json("scan") == chain.json("inbox") == []
