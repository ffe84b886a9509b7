"""The manual's tables of clients agree with the registry and with what is really run."""

import re
from pathlib import Path

import pytest

from hub.clients.hooks import COMPACTING, PROMPT, START, read_event
from hub.clients.registry import CLIENTS
from tests.clients.rig import rigs

ROOT = Path(__file__).parents[2]


def table(page, heading):
    """The first table under a heading: its rows by their first cell, each a dictionary by column."""
    section = (ROOT / "docs" / page).read_text("utf-8").partition(f"\n## {heading}\n")[2]
    head, _, *lines = re.search(r"(?m)(?:^\|.*\n)+", section)[0].splitlines()
    columns, *rows = ([cell.strip() for cell in line.strip("|").split("|")] for line in (head, *lines))
    return {row[0]: dict(zip(columns[1:], row[1:], strict=True)) for row in rows}


@pytest.mark.parametrize(
    ("page", "heading"),
    [
        ("agents.md", "What each client can do"),
        ("reference/delivery.md", "What a client has loaded"),
        ("lessons.md", "What it reads"),
    ],
)
def test_a_table_has_every_client_and_no_other(page, heading):
    listed = [title for title in table(page, heading) if "SpecStory" not in title]
    assert listed == [client.title for client in CLIENTS.values()]


@pytest.mark.parametrize("name", CLIENTS)
def test_only_what_is_run_counts_as_seen(name):
    row = table("agents.md", "What each client can do")[CLIENTS[name].title]
    version = row.pop("Version")
    rig = rigs().get(name)
    assert set(row.values()) <= {"seen", "read", "no"}
    if rig is None:
        assert version == "not run"
        assert "seen" not in row.values()
        return
    assert re.search(rf"{name}\S*@{re.escape(version)}\n", (ROOT / ".ci/clients").read_text())
    optional = {"After compaction": rig.compact, "Subagents": rig.delegate, "Failed step": rig.reports_exit_status}
    assert {column for column, cell in row.items() if cell == "seen"} == {
        column for column in row if optional.get(column, True)
    }


@pytest.mark.parametrize("name", CLIENTS)
def test_no_stands_where_the_clients_hooks_lack_it(name):
    row = table("agents.md", "What each client can do")[CLIENTS[name].title]
    event = read_event(name, {})
    moments = set(event.moments.values())
    can = {
        "Opening": START in moments,
        "On prompts": PROMPT in moments - set(event.deaf_moments),
        "Notices": bool(moments - {COMPACTING} - set(event.mute_moments)),
        "Holds a finish": event.can_hold,
    }
    assert {column: row[column] != "no" for column in can} == can
