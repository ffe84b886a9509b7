"""Reading one key, or one line, from the terminal."""

import os
import readline
import select
import sys
import termios
import tty
from collections.abc import Mapping
from typing import TypeVar

from rich.console import Console
from rich.text import Text

from hub.home.text import printable
from hub.pipeline.review import keys

T = TypeVar("T")
_MOST_DIGITS = 9


def choose(choices: dict[str, str], *, enter: str | None = None) -> str:
    """Offer the keys and wait for one of them. Escape and Ctrl-D give the last, which is the way out."""
    descriptor = sys.stdin.fileno()
    saved = termios.tcgetattr(descriptor)
    try:
        tty.setcbreak(descriptor, termios.TCSANOW)
        _offer(choices)
        while True:
            key = os.read(descriptor, 1).decode("latin-1")
            if key == "\x1b" and select.select([descriptor], [], [], 0.05)[0]:
                os.read(descriptor, 32)  # an arrow or function key, whose letters must decide nothing
            elif key in ("\x1b", "\x04", ""):
                return list(choices)[-1]
            elif key in choices:
                return key
            elif enter and key in "\r\n":
                return enter
    finally:
        termios.tcsetattr(descriptor, termios.TCSANOW, saved)


def _offer(choices: dict[str, str]) -> None:
    """Print the keys with their labels. A line ends between two of them, never inside one."""
    console = Console()
    lines: list[Text] = []
    for key, label in choices.items():
        offer = Text.assemble((f"[{key}]", "bold cyan"), f" {printable(label)}")
        if lines and lines[-1].cell_len + 2 + offer.cell_len <= console.width:
            lines[-1].append("  ").append(offer)
        else:
            lines.append(offer)
    console.print(Text("\n").join(lines))


def menu(labels: Mapping[T, str], *, back: str = "back", enter_is_back: bool = True) -> T | None:
    """Offer the values by number, since a letter means one thing throughout. Going back gives None."""
    values = {str(number): value for number, value in enumerate(labels, 1)}
    numbered = {number: labels[value] for number, value in values.items()}
    if len(values) <= _MOST_DIGITS:
        return values.get(choose(numbered | {keys.BACK: back}, enter=keys.BACK if enter_is_back else None))
    for number, label in numbered.items():
        print(f"  {number}  {printable(label)}")
    return values.get(ask("Its number"))


def agrees(label: str) -> bool:
    """Ask for a key that no action has, so that neither habit nor a double press says yes."""
    return choose({keys.CONFIRM: label, keys.BACK: "back"}, enter=keys.BACK) == keys.CONFIRM


def forget_typed() -> None:
    """Drop the keys that were pressed ahead, which would decide what nobody has seen."""
    termios.tcflush(sys.stdin.fileno(), termios.TCIFLUSH)


def ask(question: str, start: str = "") -> str:
    """Read a line that starts out as `start`. It is empty if the user gives up with Ctrl-D."""
    return read_answer(question, start) or ""


def read_answer(question: str, start: str = "") -> str | None:
    """Read a line where an empty one is an answer too. Giving up with Ctrl-D gives None."""
    readline.set_startup_hook(lambda: readline.insert_text(printable(start)))
    try:
        return input(f"{question}: ").strip()
    except EOFError:
        print()
        return None
    finally:
        readline.set_startup_hook()
