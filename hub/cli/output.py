"""Printing. All text passes through `printable`, so nothing in a summary can act on the terminal."""

import json
import sys

from hub.home.text import printable


def say(text: str = "") -> None:
    print(printable(text))


def warn(text: str) -> None:
    print(printable(text), file=sys.stderr)


def say_json(value: object) -> None:
    print(json.dumps(value, indent=2))


def interactive() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty()


def confirm(question: str) -> bool:
    """Ask on a terminal. Anywhere else the answer is no."""
    try:
        return interactive() and input(f"{printable(question)} [y/N] ").strip().lower() in ("y", "yes")
    except EOFError:
        return False
