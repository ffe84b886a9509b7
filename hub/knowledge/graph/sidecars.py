"""Reads the entity sidecar beside a note, whoever wrote it."""

import json
import os
import re
import unicodedata
import zlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import Any

from hub.errors import HubError, Invalid, TooLarge, as_hub_error
from hub.home.diagnosis import Diagnosis
from hub.home.files import read_verbatim
from hub.home.text import folded, one_line, storable
from hub.home.yaml_text import load_mapping, split_front_matter
from hub.knowledge.graph.entities import DEFAULT_STRENGTH, RELATES_TO, Entity, Fragment, Relationship, is_learning_id
from hub.knowledge.graph.extraction import extract, infer
from hub.knowledge.learning import Learning

_LARGEST_SIDECAR = 1024 * 1024


def fragment_of(learning: Learning, ref: str = "") -> Fragment:
    """Return a note's part of the graph: its sidecar, else what its front matter lists, else what it names.

    A sidecar that Chain derived and nobody edited gives way to the note, which may have changed since. `ref` is the
    note's name in the index, which tells it from another of its source with the same id.
    """
    try:
        if sidecar := find_sidecar(learning.file):
            text = _sidecar_text(sidecar)
            fragment = parse_sidecar(text)
            return extract(learning) if _is_derived(text, fragment, learning) else fragment
        if is_learning_id(learning.id):  # a team hub sends notes without their sidecars
            return extract(learning)
        text = read_verbatim(learning.file) or ""
        front_matter, _ = split_front_matter(text)
        if front_matter and re.search("^(entities|causal_relations) *:", front_matter, re.IGNORECASE | re.MULTILINE):
            return parse_sidecar(front_matter, edges_under="causal_relations")
    except (HubError, OSError):
        return Fragment()  # `validate` names the file and the cause
    return infer(learning, ref)


def checksum_comment(fragment: Fragment) -> str:
    """Return the comment that marks a derived sidecar. It sums up the values, so reformatting is no edit."""
    values = json.dumps([fragment.entities, fragment.relationships], default=vars)
    return f"# derived {zlib.crc32(values.encode()):08x}"


def _is_derived(text: str, fragment: Fragment, learning: Learning) -> bool:
    if not is_learning_id(learning.id) or not fragment.entities:
        return False
    if checksum_comment(fragment) in text:
        return True
    # One without the comment is still known by the rule that it quotes, which gives that very sidecar again.
    quoted_rule = fragment.entities[0].description
    return fragment == extract(replace(learning, summary=quoted_rule))


def find_sidecar(note_file: str) -> str | None:
    """Find a note's sidecar under its usual name, or the other one that reflect's indexer takes."""
    names = (f"{os.path.splitext(note_file)[0]}.entities.yaml", f"{note_file}.entities.yaml")
    return next(filter(os.path.isfile, names), None)


def read_sidecar(path: str) -> Fragment:
    return parse_sidecar(_sidecar_text(path))


def _sidecar_text(path: str) -> str:
    if os.path.getsize(path) > _LARGEST_SIDECAR:
        raise TooLarge("sidecar_too_large", "The sidecar is larger than 1 MiB.", "Split its note into several.")
    return read_verbatim(path) or ""


def parse_sidecar(text: str, edges_under: str = "relationships") -> Fragment:
    document = _lower_keys(load_mapping(text))
    entities = []
    for row in _rows(document, "entities"):
        if name := clean(row.get("name")):
            kind = type_word(row.get("type")) or "concept"
            entities.append(Entity(name, kind, clean(row.get("description"))))
    relationships = []
    for row in _rows(document, edges_under):
        source = clean(row.get("source"))
        target = clean(row.get("target"))
        if source and target and not _has_ended(row):
            kind = type_word(row.get("type")) or RELATES_TO
            strength = strength_of(row.get("strength"))
            relationships.append(Relationship(source, target, kind, clean(row.get("description")), strength))
    return Fragment(tuple(entities), tuple(relationships))


def sidecar_problems(note_files: Iterable[str]) -> list[Diagnosis]:
    return problems_reading(filter(None, map(find_sidecar, note_files)), read_sidecar)


def problems_reading(paths: Iterable[str], read: Callable[[str], object]) -> list[Diagnosis]:
    """Warn about each file that `read` fails on."""
    problems = []
    for path in paths:
        try:
            read(path)
        except (HubError, OSError) as error:
            failure = as_hub_error(error)
            fault = f"It is left out of the graph. {failure.cause}"
            problems.append(Diagnosis(path, "warning", fault, failure.remedy))
    return problems


def clean(value: object) -> str:
    return one_line(storable(value)) if isinstance(value, str) else ""


def type_word(value: object) -> str:
    """Spell a type in one way: `Caused By` and `caused-by` are `caused_by`."""
    text = unicodedata.normalize("NFKC", clean(value))
    words = re.findall(r"\w+", folded(text))
    return "_".join(words)


def strength_of(value: object) -> int:
    try:
        strength = round(float(clean(value)))
    except (ValueError, OverflowError):
        return DEFAULT_STRENGTH
    return min(10, max(1, strength))


def _has_ended(row: dict[str, Any]) -> bool:
    """Return whether a later relationship replaced this one. reflect keeps those, and marks them."""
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
