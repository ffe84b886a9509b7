"""Follows a page of the manual on a real terminal.

In a `console` block, `$` starts a command and the lines below are its output. There `…` stands for any text, and
`◀ KEY` ends a line at which the reader answers. An id on the page stands for one real id throughout.
"""

import io
import os
import re
from dataclasses import dataclass, field

import pexpect

from tests.support.chain import EXECUTABLE

PATH = f"{os.path.dirname(EXECUTABLE)}:/usr/bin:/bin"

_ID = r"[CPL]-[a-z0-9]{12}"
_ESCAPES = r"\x1b\[[0-9;?]*[A-Za-z]"
_PROGRESS_BAR = r"(?s:\x1b\[\?25l.*?\x1b\[\?25h)"  # drawn while the cursor is hidden, and then erased
_PROMPT = r"<status (\d+)>"


@dataclass
class Command:
    line: str
    output: str = ""
    answers: list = field(default_factory=list)  # of what is shown, and the keys that are then pressed


def blocks_in(page):
    """Return the language and the text of each code block."""
    return re.findall(r"(?ms)^```(\w*)\n(.*?)^```", page)


def block_in(page, language, number=0):
    return [text for found, text in blocks_in(page) if found == language][number]


def commands_in(block):
    commands = []
    for line in block.splitlines():
        if line.startswith("$ "):
            commands.append(Command(line[2:]))
            continue
        shown, _, keys = line.partition("◀")
        commands[-1].output += shown + "\n"
        if keys:
            last_words = shown.rpartition("]")[2].strip() or shown.split()[-1]  # a key in brackets is styled
            commands[-1].answers.append((last_words, keys.strip()))
            commands[-1].output += "…\n" if "Enter" in keys else ""  # the terminal echoes a typed line
    return commands


class Reader:
    """One shell, in which a reader types what the page says."""

    def __init__(self, folder):
        environment = os.environ | {"PATH": PATH, "TERM": "xterm", "NO_COLOR": "1", "PS1": "<status $?>", "PS2": ""}
        options = {"encoding": "utf-8", "timeout": 120, "echo": False, "dimensions": (50, 200)}
        self._shell = pexpect.spawn("bash", ["--norc", "--noediting"], cwd=folder, env=environment, **options)
        self._shell.expect(_PROMPT)
        self._ids = {}

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._shell.close(force=True)

    def follow(self, commands):
        """Type the commands. One may fail only if the page goes on to show its status."""
        for command, following in zip(commands, [*commands[1:], Command("")], strict=True):
            self.type(command, may_fail=following.line == "echo $?")

    def type(self, command, *, may_fail=False):
        shell = self._shell
        shell.logfile_read = screen = io.StringIO()
        shell.sendline(re.sub(_ID, lambda found: self._ids[found[0]], command.line))
        for shown, keys in command.answers:
            assert shell.expect([re.escape(shown), _PROMPT]) == 0, f"{shown!r} was not asked:\n{screen.getvalue()}"
            shell.send(keys.replace(", Enter", "\n"))
        shell.expect(_PROMPT)
        printed = re.sub(f"{_PROGRESS_BAR}|{_ESCAPES}|{_PROMPT}", "", screen.getvalue())
        assert may_fail or shell.match[1] == "0", f"{command.line} failed:\n{printed}"
        self.compare(command.output, printed)

    def compare(self, expected, printed):
        """Fail unless the page shows what was printed, spacing aside."""
        named = re.findall(_ID, expected)
        pieces = [re.escape(" ".join(piece.split())) for piece in re.sub(_ID, "§", expected).split("…")]
        pattern = ".*?".join(pieces).replace("§", f"({_ID})")
        found = re.fullmatch(pattern, " ".join(printed.split()))
        assert found, f"The page shows:\n{expected}\nChain printed:\n{printed}"
        for on_page, real in zip(named, found.groups(), strict=True):
            assert self._ids.setdefault(on_page, real) == real
