"""The instruction to capture: who is given it, and how often."""

import shutil
from pathlib import Path

import pytest

from hub.delivery.asking import INSTRUCTION
from hub.delivery.lookup import table_file
from hub.delivery.usage import open_usage
from tests.support.chain import make_repo
from tests.support.delivery import Agent, add_note, context_of, ids_in, memory_of


def test_it_comes_once_a_session_and_marked(any_agent):
    texts = [any_agent.start(), any_agent.prompt("hello"), any_agent.shell("ls"), any_agent.prompt("go on")]
    texts.append(context_of(any_agent.send("start", source="resume")))

    first = 1 if any_agent.client == "gemini" else 0
    assert texts.pop(first) == INSTRUCTION and not any(texts)
    assert INSTRUCTION.startswith("[chain] ")


@pytest.mark.parametrize("client", ["claude", "codex", "pi"])
def test_it_returns_after_compaction(chain, project, client):
    agent = Agent(chain, project, client)
    agent.start()
    assert context_of(agent.send("compacted")) == INSTRUCTION
    assert agent.prompt("go on") == ""


@pytest.mark.parametrize("client", ["claude", "codex"])
def test_a_subagent_is_not_asked(chain, project, client):
    agent = Agent(chain, project, client)
    assert agent.send("SubagentStart", agent_id="a1") == agent.send("prompt", agent_id="a1") == {}


@pytest.mark.parametrize("table", ["missing", "damaged"])
def test_it_needs_no_table_and_no_link(chain, user_home, any_agent, table):
    add_note(chain, "Use pnpm", commands=["npm"])
    if table == "missing":
        shutil.rmtree(chain.home.cache)
    else:
        Path(table_file(chain.home)).write_text("?" * 5000)
    agent = Agent(chain, make_repo(user_home / "stranger"), any_agent.client)

    assert agent.start() + agent.prompt("hello") + agent.prompt("go on") == INSTRUCTION


def test_the_setting_stops_it_and_not_the_lessons(chain, any_agent):
    chain.run("config", "set", "capture.askAgents", "false")
    learning = add_note(chain, "Be brief", folder=memory_of(chain))

    text = any_agent.start() + any_agent.prompt("hello")

    assert ids_in(text) == [learning] and INSTRUCTION not in text


def test_it_is_no_delivery_and_takes_no_lessons_place(chain, agent):
    chain.run("config", "set", "delivery.maxPerSession", "1")
    opening = add_note(chain, "Be brief", folder=memory_of(chain))
    scoped = add_note(chain, "Use pnpm", commands=["npm"])

    lessons, _, instruction = agent.start().partition("\n\n")

    assert (ids_in(lessons), instruction) == ([opening], INSTRUCTION)
    with open_usage(chain.home) as usage:
        assert [session.tokens for session in usage.sessions()] == [len(lessons) // 4]
    assert ids_in(agent.shell("npm test")) == [scoped]


def test_after_a_full_opening_it_comes_with_the_first_prompt(chain, agent):
    chain.run("config", "set", "delivery.sessionStartBytes", "100000")
    for number in range(20):
        add_note(chain, f"Fact {number} " + "x" * 400, folder=memory_of(chain))

    assert INSTRUCTION not in agent.start()
    assert agent.prompt("hello") == INSTRUCTION
