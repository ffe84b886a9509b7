"""Printing. All text passes through `printable`, so nothing in a summary can act on the terminal."""

from __future__ import annotations

import json
import sys

from hub.home.text import counted, printable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping


def say(text: str = "") -> None:
    print(printable(text))


def warn(text: str) -> None:
    print(printable(text), file=sys.stderr)


def say_json(value: object) -> None:
    print(json.dumps(value, indent=2))


def say_facts(facts: Mapping[str, object]) -> None:
    """Print each value beside its label, and leave out the empty ones."""
    for label, value in facts.items():
        if value:
            say(f"  {label:<13}{value}")


def interactive() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty()


def confirm(question: str, *, default: bool = False) -> bool:
    """Ask on a terminal, where Enter gives `default`. Anywhere else the answer is no."""
    if not interactive():
        return False
    hint = "Y/n" if default else "y/N"
    try:
        answer = input(f"{printable(question)} [{hint}] ").strip().lower()
    except EOFError:
        return False
    return answer in ("y", "yes") if answer else default


def held_back_line(count: int) -> str:
    return f"Held back {counted(count, 'repeat')} of what you rejected: `chain proposals --status held-back`."
