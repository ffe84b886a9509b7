"""A scope: when a lesson applies."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from hub.matching.scope_kinds import SCOPE_NAMES


@dataclass(frozen=True)
class Scope:
    """A note's `applies_to`, with a field for each of `SCOPE_KINDS`. Any one pattern is a match."""

    paths: tuple[str, ...] = ()
    commands: tuple[str, ...] = ()
    symbols: tuple[str, ...] = ()

    @classmethod
    def from_lists(cls, record: Mapping[str, Any]) -> "Scope":
        """Take the scope's lists from a capture, a note or any other record, and ignore its other keys."""
        return cls(**{name: tuple(record.get(name) or ()) for name in SCOPE_NAMES})

    def lists(self) -> dict[str, list[str]]:
        """Each kind's patterns by its name, empty ones too."""
        return {name: list(getattr(self, name)) for name in SCOPE_NAMES}

    def __bool__(self) -> bool:
        return any(getattr(self, name) for name in SCOPE_NAMES)
