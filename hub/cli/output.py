"""Printing. All text passes through `printable`, so nothing in a summary can act on the terminal."""

import json
import sys

from hub.home.text import counted, printable


def say(text: str = "") -> None:
    print(printable(text))


def warn(text: str) -> None:
    print(printable(text), file=sys.stderr)


def say_json(value: object) -> None:
    print(json.dumps(value, indent=2))


def interactive() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty()


def confirm(question: str, *, default: bool = False) -> bool:
    """Ask on a terminal, where Enter gives `default`. Anywhere else the answer is no."""
    if not interactive():
        return False
    try:
        answer = input(f"{printable(question)} [{'Y/n' if default else 'y/N'}] ").strip().lower()
    except EOFError:
        return False
    return answer in ("y", "yes") if answer else default


def held_back_line(count: int) -> str:
    return f"Held back {counted(count, 'repeat')} of what you rejected: `chain proposals --status held-back`."
