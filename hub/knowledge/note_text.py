"""Writes a note, and changes one field of its front matter without touching the rest."""

import json
import re
from collections.abc import Collection
from typing import Any

from hub.home.yaml_text import load_mapping, split_front_matter
from hub.knowledge.bullets import line_end
from hub.knowledge.invisible import visible
from hub.knowledge.learning import Citation, Learning
from hub.knowledge.notes import SCHEMA_VERSION

_YAML_WORDS = {"true", "false", "yes", "no", "on", "off", "null", "y", "n"}


def render_note(learning: Learning) -> str:
    scope = {name: patterns for name, patterns in learning.applies_to.lists().items() if patterns}
    provenance = {"source_tool": "chain"}
    if learning.project:
        provenance["project"] = learning.project
    fields = {
        "id": learning.id,
        "title": learning.title,
        "key_insight": learning.summary,
        "category": learning.category,
        "confidence": learning.confidence,
        "created": learning.created,
        "scope": learning.scope,
        "project": learning.project,
        "tags": list(learning.tags),
        "provenance": provenance,
        "schema_version": SCHEMA_VERSION,
        "status": learning.status,
        "destination": learning.destination,
        "asset": learning.asset,
        "line_in": learning.line_in,
        "adopted_from": learning.adopted_from,
        "adopted_text": learning.adopted_text,
        "adopted_paths": list(learning.adopted_paths) or None,
        "lesson_key": learning.lesson_key,
        "applies_to": scope or None,
        "enforce": learning.enforce,
        "check": list(learning.check) or None,
        "priority": learning.priority,
        "supersedes": learning.supersedes,
        "superseded_by": learning.superseded_by,
        "evidence": [citation_row(citation) for citation in learning.evidence],
    }
    front_matter = "".join(field_text(key, value) for key, value in fields.items() if value is not None)
    body = visible(learning.body.strip().replace("\r\n", "\n"))
    return f"---\n{front_matter}---\n\n{body}\n"


def citation_row(citation: Citation) -> dict[str, Any]:
    return {key: list(value) if isinstance(value, tuple) else value for key, value in vars(citation).items() if value}


def field_text(key: str, value: object) -> str:
    if key in ("check", "evidence") and isinstance(value, list) and value:
        return f"{key}:\n" + "".join(f"  - {_flow(row)}\n" for row in value)
    return f"{key}: {_flow(value)}\n"


def read_field(note: str, key: str) -> str:
    """Return the field's lines as they are written; empty if it has none."""
    start, end = _span(note, key)
    return note[start:end]


def with_field(note: str, key: str, lines: str) -> str:
    """Put these lines in the field's place. Empty lines remove it."""
    eol = line_end(note)
    if split_front_matter(note)[0] is not None:
        start, end = _span(note, key)
        return note[:start] + lines.replace("\r\n", "\n").replace("\n", eol) + note[end:]
    if not lines:
        return note
    return f"---\n{lines}---\n".replace("\n", eol) + note.removeprefix("\ufeff")


def cited_rows(note: str) -> list[Any]:
    rows = load_mapping(read_field(note, "evidence")).get("evidence") or []
    return rows if isinstance(rows, list) else [rows]


def with_citations(note: str, add: list[dict[str, Any]], remove: Collection[str] = ()) -> str:
    before = cited_rows(note)
    rows = [row for row in before if not (isinstance(row, dict) and row.get("capture") in remove)]
    known = {row.get("capture") for row in rows if isinstance(row, dict)}
    rows += [row for row in add if row["capture"] not in known]
    return note if rows == before else with_field(note, "evidence", field_text("evidence", rows))


def _span(note: str, key: str) -> tuple[int, int]:
    front_matter, _ = split_front_matter(note)
    if front_matter is None:
        return 0, 0
    offset = note.index("\n", note.index("---")) + 1
    match = re.search(rf"^{key} *:.*\n(?:[ \t-].*\n)*", front_matter, re.MULTILINE)
    start, end = match.span() if match else (len(front_matter), len(front_matter))
    return offset + start, offset + end


def _flow(value: object) -> str:
    """Write a value as one line of YAML that every loader reads back the same."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_flow(key)}: {_flow(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_flow, value)) + "]"
    if not isinstance(value, str):
        return json.dumps(value)
    if re.fullmatch(r"[A-Za-z][\w./-]*", value, re.ASCII) and value.lower() not in _YAML_WORDS and "---" not in value:
        return value
    if "\\" in value and value.isprintable() and visible(value) == value and "---" not in value:
        return "'" + value.replace("'", "''") + "'"  # so that an expression reads as it was typed
    quoted = visible(json.dumps(value, ensure_ascii=False))
    return re.sub(r"(?<=--)-", r"\\u002d", quoted)  # reflect cuts the front matter at any three dashes
