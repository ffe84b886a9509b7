"""What the graph is made of, in the vocabulary of reflect's sidecars."""

import re
from dataclasses import dataclass

from hub.home.text import folded

RELATES_TO = "relates_to"  # the only type without a direction
DEFAULT_STRENGTH = 5
LEARNING = "learning"  # the type that Chain shows for an entity that stands for a note


@dataclass(frozen=True)
class Entity:
    name: str
    type: str = "concept"
    description: str = ""


@dataclass(frozen=True)
class Relationship:
    source: str
    target: str
    type: str = RELATES_TO
    description: str = ""
    strength: int = DEFAULT_STRENGTH  # 1 to 10


@dataclass(frozen=True)
class Fragment:
    """The part of the graph that one file declares."""

    entities: tuple[Entity, ...] = ()
    relationships: tuple[Relationship, ...] = ()
    inferred: bool = False  # drawn from a note's words, and declared by nobody


def is_learning_id(name: str) -> bool:
    return bool(re.fullmatch(r"L-[a-z0-9]{12}", name))


def note_entity(source: str, note_id: str, ref: str = "") -> str:
    """Name the entity that stands for a note. Only our own ids are unique: `redis.md` is not Redis.

    Two notes of one source with the same id go by their refs.
    """
    if is_learning_id(note_id):
        return note_id
    name = f"{source}:{note_id}"
    return ref if ref.startswith(f"{name}~") else name


def entity_key(name: str) -> str:
    """Return what the spellings of one entity share: `STALE-PLAN` in a graph cache is `stale plan` in a sidecar.

    Other punctuation counts, so that C, C++ and C# stay three entities.
    """
    return re.sub(r"[\s_-]+", " ", folded(name)).strip() or name
