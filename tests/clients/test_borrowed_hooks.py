"""Copilot CLI and Cursor may also run the hook in Claude Code's settings."""

import json
import re
import shlex
import subprocess
from concurrent.futures import ThreadPoolExecutor
from unittest import mock

import pytest

from hub.delivery.log import last_calls
from hub.doctor.clients import client_diagnoses
from hub.home.paths import repo_notes
from tests.support.chain import EXECUTABLE, write_files
from tests.support.delivery import Agent, add_note, context_of, ids_in, reply_in, stop_of

PAUSE = {"kind": "command", "commands": ["npm"]}


@pytest.fixture(params=["copilot", "cursor"])
def agent(chain, project, request):
    agent = Agent(chain, project, request.param)
    variable = "COPILOT_PROJECT_DIR" if request.param == "copilot" else "CURSOR_PROJECT_DIR"
    agent.env |= dict.fromkeys([variable, "CLAUDE_PROJECT_DIR"], str(project))
    return agent


def through(hooks, agent, sample, **changes):
    """The replies that say something, when one call runs each of these hooks."""
    payload = agent.payload(sample, **changes)
    replies = [reply_in(agent.chain.run("hook", hook, stdin=payload, env=agent.env).stdout) for hook in hooks]
    return list(filter(None, replies))


@pytest.mark.parametrize("order", ["borrowed", "borrowed own", "own borrowed"])
def test_a_call_is_answered_once_and_as_that_clients(chain, agent, order, monkeypatch):
    monkeypatch.setattr("hub.clients.cursor.hooks.Event.reading_seconds", 0)
    hooks = [{"borrowed": "claude", "own": agent.client}[word] for word in order.split()]
    add_note(chain, "Use pnpm", enforce="pause", check=(PAUSE,))
    npm = {"tool_input": {"command": "npm test"}}

    [refusal] = through(hooks, agent, "before", **npm, timestamp="1")

    assert "Use pnpm" in stop_of(refusal)[1] and ("permission" in refusal) == (agent.client == "cursor")
    assert through(hooks, agent, "before", **npm, timestamp="2") == []
    assert list(last_calls(chain.home)) == [agent.client]


def test_what_only_claude_code_would_load_is_sent(chain, project, agent):
    learning = add_note(chain, "Be brief", folder=repo_notes(project), line_in=".claude/CLAUDE.md")
    write_files(project, {".claude/CLAUDE.md": f"- Be brief <!-- {learning} -->\n"})

    replies = through(["claude"], agent, "start") + through(["claude"], agent, "prompt")

    assert ids_in("\n".join(map(context_of, replies))) == [learning]
    claude = Agent(chain, project)
    claude.env |= agent.env  # as if one of them had started it
    assert learning not in claude.start() + claude.prompt("Hello.")


def test_of_two_hooks_at_once_one_answers_a_here_document(chain, user_home, project):
    chain.run("setup", "claude", "cursor")
    own = json.loads((user_home / ".cursor/hooks.json").read_text())["hooks"]["preToolUse"][0]
    borrowed = json.loads((user_home / ".claude/settings.json").read_text())["hooks"]["PreToolUse"][0]["hooks"][0]
    payload = Agent(chain, project, "cursor").payload("before", tool_input={"command": "chain approve P-1 --confirm"})

    def run(handler):
        script = f"{handler['command']} <<'END'\n{payload}\nEND"
        return json.loads(subprocess.check_output(["sh", "-c", script], stdin=subprocess.DEVNULL))

    with ThreadPoolExecutor() as pool:
        replies = list(pool.map(run, [own, borrowed]))

    assert sorted(reply.get("permission", "") for reply in replies) == ["", "deny"]


def test_doctor_names_a_line_of_the_first_release_that_cursor_cannot_use(chain, user_home):
    chain.run("setup", "claude")
    file = user_home / ".claude/settings.json"
    fresh = file.read_text()
    first = shlex.join([EXECUTABLE, "hook", "claude", "--chain-home", chain.home.root]) + " 2>/dev/null || true"
    file.write_text(re.sub(r'"\{ .* ; \}"', lambda _: json.dumps(first), fresh))

    def diagnosis():
        with mock.patch("hub.doctor.clients.served_tools", return_value=["capture"]):
            return " ".join(each.detail for each in client_diagnoses(chain.home) if each.subject == "Claude Code")

    assert "Cursor" not in diagnosis()
    (user_home / ".cursor").mkdir()
    assert "Cursor may run these hooks too" in diagnosis()
    chain.run("setup", "claude")
    assert file.read_text() == fresh
