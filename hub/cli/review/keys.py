"""Reading one key, or one line, from the terminal."""

import os
import readline
import select
import sys
import termios
import tty

from rich.console import Console
from rich.text import Text

from hub.home.text import printable


def choose(choices: dict[str, str], *, enter: str | None = None) -> str:
    """Offer the keys and wait for one of them. Escape and Ctrl-D give the last, which is the way out."""
    descriptor = sys.stdin.fileno()
    saved = termios.tcgetattr(descriptor)
    try:
        tty.setcbreak(descriptor, termios.TCSANOW)
        offers = (Text.assemble((f"[{key}]", "bold cyan"), f"\xa0{printable(label)}") for key, label in choices.items())
        Console().print(Text("  ").join(offers))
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


def ask(question: str, start: str = "") -> str:
    """Read a line that starts out as `start`. It is empty if the user gives up with Ctrl-D."""
    readline.set_startup_hook(lambda: readline.insert_text(printable(start)))
    try:
        return input(f"{question}: ").strip()
    except EOFError:
        print()
        return ""
    finally:
        readline.set_startup_hook()
