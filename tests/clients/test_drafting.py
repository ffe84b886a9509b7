import json
import sys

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
    "check": [],
}
LESSONS = {"lessons": [{"rule": "Use pnpm"}]}
ASK_ABOUT_A_BATCH = """
import json, sys
from hub.home.paths import Home
from hub.llm.asking import ask
from hub.llm.models import named_model

home = Home(sys.argv[1])
turns = [{"user": f"start{n}: " + "größer als 漢字 " * 170 + f"end{n}."} for n in range(60)]
assert len(json.dumps(turns, ensure_ascii=False).encode()) > 200_000
schema = {"type": "object", "properties": {"lessons": {"type": "array"}}, "required": ["lessons"]}
model = named_model(home, "findLessons", sys.argv[2])
print(json.dumps(ask(home, model, "Find lessons.", {"turns": turns}, schema, loose=True)))
"""


def test_a_batch_too_large_for_an_argument_arrives_whole(chain, rig):
    turn = rig.run(
        [sys.executable, "-c", ASK_ABOUT_A_BATCH, str(chain.root), rig.model or rig.name], [rig.answer(LESSONS)]
    )

    assert json.loads(turn.output) == LESSONS
    sent = json.dumps(json.loads(turn.requests[0]), ensure_ascii=False)
    for number in range(60):
        assert sent.count(f"start{number}: " + "größer als 漢字 " * 170 + f"end{number}.") == 1


def test_a_real_client_drafts_without_tools_hooks_or_attachments(chain, rig, project, user_home):
    private = user_home / "private.txt"
    private.write_text("a private file's text")
    chain.learn("Build the bundle with make bundle, never by editing dist")
    story = chain.propose(f"Edited the bundle in dist after reading @{private}", cwd=project)
    chain.run("config", "set", "modelOverrides.draftRule.model", rig.model or rig.name)
    chain.run("config", "set", "modelOverrides.draftRule.thinkingLevel", "low")

    turn = rig.run([EXECUTABLE, "draft", story["id"], "--chain-home", str(chain.root)], [rig.answer(ANSWER)])

    assert chain.json("show", story["id"])["summary"] == ANSWER["proposedText"], turn.output
    assert all(turn.times("Edited the bundle"))
    for unwanted in ("[chain]", "a private file", "learning_mark_issue", '"Bash"', '"bash"', '"run_shell_command"'):
        assert not any(turn.times(unwanted)), unwanted
    assert chain.json("scan") == chain.json("inbox") == []
