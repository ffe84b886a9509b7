"""Reads the entity sidecar beside a note, whoever wrote it."""

import os
from collections.abc import Iterable, Iterator
from typing import Any

from hub.errors import HubError, Invalid, TooLarge
from hub.home.files import read_verbatim
from hub.home.health import Check
from hub.home.text import folded, one_line, storable
from hub.home.yaml_text import load_mapping
from hub.knowledge.graph.entities import DEFAULT_STRENGTH, RELATES_TO, Entity, Fragment, Relationship

_LARGEST_SIDECAR = 1024 * 1024


def sidecar_paths(note_file: str) -> tuple[str, str]:
    """The usual name, and the other one that reflect's indexer takes."""
    return f"{os.path.splitext(note_file)[0]}.entities.yaml", f"{note_file}.entities.yaml"


def find_sidecar(note_file: str) -> str | None:
    return next(filter(os.path.isfile, sidecar_paths(note_file)), None)


def read_sidecar(path: str) -> Fragment:
    if os.path.getsize(path) > _LARGEST_SIDECAR:
        raise TooLarge("sidecar_too_large", "The sidecar is larger than 1 MiB.", "Split its note into several.")
    return parse_sidecar(read_verbatim(path) or "")


def parse_sidecar(text: str) -> Fragment:
    document = _lower_keys(load_mapping(text))
    entities = [
        Entity(name, type_word(row.get("type")) or "concept", clean(row.get("description")))
        for row in _rows(document, "entities")
        if (name := clean(row.get("name")))
    ]
    relationships = [
        Relationship(
            source,
            target,
            type_word(row.get("type")) or RELATES_TO,
            clean(row.get("description")),
            strength_of(row.get("strength")),
        )
        for row in _rows(document, "relationships")
        if (source := clean(row.get("source"))) and (target := clean(row.get("target"))) and not _has_ended(row)
    ]
    return Fragment(tuple(entities), tuple(relationships))


def sidecar_problems(note_files: Iterable[str]) -> list[Check]:
    problems = []
    for path in filter(None, map(find_sidecar, note_files)):
        try:
            read_sidecar(path)
        except HubError as error:
            problems.append(Check(path, "warning", f"Left out of the graph. {error.cause}", error.remedy))
        except OSError as error:
            problems.append(Check(path, "warning", f"Left out of the graph. {error.strerror}.", "Make it readable."))
    return problems


def clean(value: object) -> str:
    return one_line(storable(value)) if isinstance(value, str) else ""


def type_word(value: object) -> str:
    """`Caused By` and `caused-by` are `caused_by`."""
    return folded(clean(value)).replace(" ", "_").replace("-", "_")


def strength_of(value: object) -> int:
    try:
        return min(10, max(1, round(float(clean(value)))))
    except (ValueError, OverflowError):
        return DEFAULT_STRENGTH


def _has_ended(row: dict[str, Any]) -> bool:
    """reflect keeps a relationship that a later one replaced, and marks it."""
    return clean(row.get("superseded_by")).lower() not in ("", "null", "~")


def _rows(document: dict[str, Any], key: str) -> Iterator[dict[str, Any]]:
    rows = document.get(key) or []
    if rows in ("null", "~"):
        return
    if not isinstance(rows, list):
        raise Invalid("broken_sidecar", f"`{key}` must be a list.", "Mend the file; Chain leaves it as it is.")
    for row in rows:
        yield _lower_keys(row) if isinstance(row, dict) else {"name": row}


def _lower_keys(mapping: dict[str, Any]) -> dict[str, Any]:
    return {key.strip().lower(): value for key, value in mapping.items()}
