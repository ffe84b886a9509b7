"""What a reader must still know when it goes on from an offset."""

import hashlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from urllib.parse import quote, unquote

from hub.clients.events import AgentText, Event, UserTurn

_FLAGS = ("opening", "scripted", "items")
_MOST_NOTES = 16


@dataclass
class ReaderState:
    opening: bool = True  # the agent has not answered yet
    scripted: bool = False  # the session began by casting the agent in a role
    items: bool = False  # Codex: the rollout has completed items
    turn: str = ""  # Codex: the digest of an id that forks keep
    cwd: str = ""  # Codex: the folder of the latest turn
    notes: list[str] = field(default_factory=list)  # digests, the newest last

    @classmethod
    def from_words(cls, words: list[str]) -> "ReaderState":
        """Read what `words` wrote. No words mean the middle of an ordinary session."""
        values = dict(word.partition("=")[::2] for word in words)
        return cls(
            opening="opening" in values,
            scripted="scripted" in values,
            items="items" in values,
            turn=values.get("turn", ""),
            cwd=unquote(values.get("cwd", "")),
            notes=values["notes"].split(",") if values.get("notes") else [],
        )

    def words(self) -> list[str]:
        flags = [name for name in _FLAGS if getattr(self, name)]
        return [
            *flags,
            f"turn={self.turn}",
            f"cwd={quote(self.cwd, errors='replace')}",
            "notes=" + ",".join(self.notes),
        ]

    def note(self, fact: str) -> None:
        self.notes.append(digest(fact))
        del self.notes[:-_MOST_NOTES]

    def take(self, fact: str) -> bool:
        """Return whether this was noted lately, and forget it."""
        noted = digest(fact)
        if noted not in self.notes:
            return False
        self.notes.remove(noted)
        return True


def digest(text: str) -> str:
    return hashlib.blake2b(text.encode(errors="surrogatepass"), digest_size=6).hexdigest()


def each_once(events: Iterable[tuple[Event, bool]], memory: ReaderState) -> Iterator[Event]:
    """Drop the second copy of a message that a client wrote in two forms. Each event says if its form is the main one.

    Of two copies that follow each other, the main one is kept, whichever came first: a turn's id comes from its key.
    """
    held: Event | None = None
    for event, is_main in events:
        is_copy = _is_copy(event, is_main, memory)
        if held is not None:
            yield event if is_copy and _wording(event) == _wording(held) else held
            held = None
        if is_copy:
            continue
        if is_main:
            yield event
        else:
            held = event
    if held is not None:
        yield held


def _is_copy(event: Event, is_main: bool, memory: ReaderState) -> bool:
    wording = _wording(event)
    if not wording:
        return False
    if memory.take(f"{not is_main} {wording}"):
        return True
    memory.note(f"{is_main} {wording}")
    return False


def _wording(event: Event) -> str:
    return f"{type(event).__name__} {event.text}" if isinstance(event, UserTurn | AgentText) else ""
