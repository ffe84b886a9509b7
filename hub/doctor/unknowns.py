"""What clients have sent or saved lately that Chain does not know. It is the first sign of a change of format."""

from collections.abc import Iterator

from hub.clients.registry import CLIENTS
from hub.delivery.unknowns import ACTION, EVENT, RECORD, SESSION, TOOL, Unknown, recent_unknowns
from hub.home.clock import iso
from hub.home.diagnosis import Diagnosis
from hub.home.paths import Home
from hub.transcripts.specstory import reader as specstory

_MOST_NAMED = 5
_UPGRADE = "Upgrade Chain, and run `chain setup`. If it persists, report these names."
_WARNINGS = {
    EVENT: "Hook events that Chain does not know, and ignored",
    ACTION: "Tools that seem to run or write something, and that no check could read",
    SESSION: "Transcripts in a form that Chain cannot read",
}
# Every release of a client brings a few of these, and they seldom matter.
_REMARKS = {
    TOOL: "Tools that Chain does not know, and let through",
    RECORD: "Transcript records that Chain does not know, and skipped",
}


def unknown_diagnoses(home: Home) -> Iterator[Diagnosis]:
    titles = {name: client.title for name, client in CLIENTS.items()} | {specstory.NAME: specstory.TITLE}
    unknowns = recent_unknowns(home)
    for client, title in titles.items():
        for kind, words in (_WARNINGS | _REMARKS).items():
            found = [unknown for unknown in unknowns if (unknown.client, unknown.kind) == (client, kind)]
            if not found:
                continue
            detail = f"{words}: {_listed(found)}. Last on {iso(max(one.last_seen for one in found))[:10]}."
            if kind in _WARNINGS:
                yield Diagnosis(f"{title} formats", "warning", detail, _UPGRADE)
            else:
                yield Diagnosis(f"{title} formats", "ok", detail)


def _listed(found: list[Unknown]) -> str:
    names = [one.name if one.kind == SESSION else f"{one.name} ({one.times:,})" for one in found[:_MOST_NAMED]]
    if len(found) > _MOST_NAMED:
        names.append(f"and {len(found) - _MOST_NAMED} more")
    return ", ".join(names)
