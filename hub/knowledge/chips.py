"""Browse's filters as chips: what each is set to, and the choices that it offers."""

from dataclasses import dataclass

from hub.knowledge.browse import FACETS, Page

_MOST_CHOICES = 200
_CONFIDENCE_RANKS = {"high": 0, "medium": 1, "low": 2}


@dataclass(frozen=True)
class Chip:
    name: str
    chosen: str | None
    counts: list[tuple[str, int]]
    unset: str = "all"  # what it shows while nothing is chosen

    @property
    def next_value(self) -> str | None:
        """The value after the chosen one, or None after the last."""
        values = [None, *(value for value, _ in self.counts), None]
        return values[values.index(self.chosen) + 1] if self.chosen in values else None


def chips_of(page: Page) -> list[Chip]:
    """Return a chip for each of FACETS, then the one for the status."""
    chips = [Chip(name, page.chosen.get(name), _choices(name, page.counts[name])) for name in FACETS]
    statuses = [(word, count) for word, count in page.counts["status"] if word != "active"]
    statuses.append(("all", in_any_status(page)))
    status = page.chosen["status"]
    return [*chips, Chip("status", None if status == "active" else status, statuses, unset="active")]


def in_any_status(page: Page) -> int:
    """Count the notes that pass all the other filters."""
    return sum(count for word, count in page.counts["status"] if word != "stale")


def _choices(name: str, counts: list[tuple[str, int]]) -> list[tuple[str, int]]:
    if name == "confidence":
        return sorted(counts, key=lambda choice: _CONFIDENCE_RANKS.get(choice[0], len(_CONFIDENCE_RANKS)))
    return counts[:_MOST_CHOICES]
