"""Reads the records that pi-learnings keeps in a repository."""

import os
from dataclasses import dataclass
from typing import Any

from hub.errors import HubError, Invalid, NotFound
from hub.home.files import names_in, read_json
from hub.home.paths import is_within
from hub.home.text import one_line, storable

STATUSES = ("applied", "rejected", "pending")
_GLOBAL_FILES = {"global-agents": "~/.pi/agent/AGENTS.md", "global-system": "~/.pi/agent/APPEND_SYSTEM.md"}


@dataclass(frozen=True)
class PiRecord:
    id: str
    file: str
    status: str
    created: str
    issue: str
    excerpt: str
    rule: str  # empty if it has no draft
    rationale: str
    classification: str
    global_file: str | None
    rejection: str


def read_records(folder: str) -> tuple[list[PiRecord], list[str]]:
    """Return the records under `folder`, decided ones first, and why any file could not be read."""
    root = _records_folder(folder)
    if not os.path.isdir(root):
        raise NotFound("no_pi_records", f"There is no {root}.", "Name the folder in which Pi was run.")
    records: dict[str, PiRecord] = {}
    problems = []
    for status in STATUSES:
        for name in names_in(os.path.join(root, status), suffix=".json"):
            try:
                record = _read(os.path.join(root, status, name), status)
                records.setdefault(record.id, record)
            except HubError as error:
                problems.append(error.cause)
    return list(records.values()), problems


def _records_folder(folder: str) -> str:
    """Return the folder that the settings name if it is inside the project, or else the default."""
    named = read_json(os.path.join(folder, ".pi", "learnings.json"), {}).get("learningsDir")
    if isinstance(named, str) and named.isprintable():
        root = os.path.join(folder, named)
        if is_within(root, folder):
            return root
    return os.path.join(folder, ".pi", "learnings")


def _read(file: str, status: str) -> PiRecord:
    record = read_json(file, {})

    def text(*keys: str) -> str:
        value: Any = record
        for key in keys:
            value = value.get(key) if isinstance(value, dict) else None
        return storable(value).strip() if isinstance(value, str) else ""

    if not text("issue", "description"):
        raise Invalid("broken_file", f"{file} has no issue.description.", "")
    rule = text("draft", "proposedText") or text("issue", "desiredFutureBehavior")
    return PiRecord(
        id=text("id") or os.path.basename(file).removesuffix(".json"),
        file=file,
        status=status,
        created=text("createdAt"),
        issue=text("issue", "description"),
        excerpt=text("source", "excerpt"),
        rule=one_line(rule).removeprefix("- "),
        rationale=text("draft", "rationale"),
        classification=text("classification").lower(),
        global_file=_GLOBAL_FILES.get(text("recommendedTarget", "kind").lower()),
        rejection=text("rejectionReason"),
    )
