"""What Chain does not know does the agent no harm, and is counted where `doctor` shows it."""

import json
import os

import pytest

from hub.clients.hooks import read_event
from hub.clients.registry import CLIENTS
from hub.delivery.unknowns import TOOL, note_unknown, recent_unknowns
from hub.doctor.unknowns import unknown_diagnoses
from hub.transcripts.sessions import open_transcript
from tests.conftest import SAMPLES
from tests.support.delivery import PAYLOADS, Agent

RULE = "Never commit to main."


def shown(chain):
    return [(row.subject, row.level, row.detail.partition(". Last on")[0]) for row in unknown_diagnoses(chain.home)]


def test_every_client_has_its_unknown_events_and_tools_let_through_and_counted(chain, project):
    for client in CLIENTS:
        agent = Agent(chain, project, client)
        replies = [
            agent.send("before", hook_event_name="BeforeDream"),
            agent.send("before", tool_name="Launch", tool_input={"script": "a private word"}),
            agent.send("before", tool_name="Launch", tool_input={"script": "a private word"}),
            agent.send("before", tool_input={"line": "the shell's argument has a new name"}),
            agent.send("before", tool_name="Ponder", tool_input={"description": "a private word"}),
        ]
        assert replies == [{}] * 5, client

    rows = shown(chain)
    for client in CLIENTS.values():
        event, action, tool = (row[1:] for row in rows if row[0] == f"{client.title} formats")
        assert event == ("warning", "Hook events that Chain does not know, and ignored: BeforeDream (1)")
        assert action[0] == "warning"
        assert "no check could read: Launch (2), " in action[1]
        assert tool == ("ok", "Tools that Chain does not know, and let through: Ponder (1)")
    said = chain.run("doctor", status=None).stdout
    assert "BeforeDream" in said
    assert "private" not in said


def test_nothing_that_the_real_clients_sent_or_saved_is_unknown(chain):
    for file in PAYLOADS.glob("*/*.json"):
        client = file.parent.name
        if read_event(client, json.loads(file.read_text())).moment:  # the others are not hooked
            chain.run("hook", client, stdin=file.read_text())
    assert shown(chain) == []
    for file in [*SAMPLES.glob("transcripts/**/*.jsonl"), *SAMPLES.glob("histories/*.md")]:
        reading = open_transcript(str(file)).reading()
        assert list(reading)
        assert not reading.unknown, file


@pytest.mark.parametrize("client", ["claude", "codex", "gemini", "pi"])
def test_an_unknown_record_is_skipped_and_counted_once(chain, session, client):
    chat = session(client).add(("agent", "Done."))
    chat.write({"type": "hologram"}, {"type": "hologram"})
    chain.run("scan", "--dry-run")
    assert shown(chain) == []
    chain.run("scan")
    chat.add(("user", RULE))

    assert [row["text"] for row in chain.json("scan")] == [RULE]

    words = "Transcript records that Chain does not know, and skipped: hologram (2)"
    assert shown(chain) == [(f"{CLIENTS[client].title} formats", "ok", words)]


def test_a_new_form_of_transcript_is_a_warning_and_an_old_one_is_not(chain, session):
    old, renamed, foreign = (session("codex") for _ in range(3))
    for chat in (old, renamed):
        chat.write(*[{"type": "utterance", "text": RULE}] * 4)
    os.utime(old.path, (1e9, 1e9))
    foreign.path.write_text('{"v": 2}\n')

    chain.run("scan")

    (_, level, detail), _ = shown(chain)
    assert level == "warning"
    assert [chat.id[:8] in detail for chat in (old, renamed, foreign)] == [False, True, True]


def test_counts_are_bounded_harmless_and_end_after_a_quiet_week(chain, monkeypatch):
    for number in range(60):
        note_unknown(chain.home, "pi", TOOL, f"../\x1b[2J {number}" + "x" * 500)
    found = recent_unknowns(chain.home)
    assert (len(found), found[0].name, found[0].times) == (41, "(others)", 20)
    assert "\x1b" not in shown(chain)[0][2]
    monkeypatch.setenv("CHAIN_NOW", "2099-01-01T00:00:00Z")
    assert shown(chain) == []
