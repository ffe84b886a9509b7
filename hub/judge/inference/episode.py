"""One correction as inference sees it: the user's words, and what the agent did before and after them."""

import posixpath
import re
from dataclasses import dataclass, field
from typing import Any

from hub.checks.content import FileLines
from hub.checks.files import ChangedFiles
from hub.checks.inspection import inspect_call
from hub.checks.touched import TouchedFile
from hub.matching.effects import CallEffects
from hub.matching.programs import is_option, program, subcommand_places
from hub.matching.runs import Form, Run

ClauseData = dict[str, Any]

_MOST_RUNS = 30  # the last ones, which are what the user answers
_MOST_SUBCOMMANDS = 3
_SUBCOMMAND = re.compile(r"[a-z][a-z0-9]*(?:[:_-][a-z0-9]+)*")
# What follows these is a file, a text or another command.
_NO_SUBCOMMANDS = "rm mv cp cat ls cd echo grep rg find sed chmod kill killall pkill sudo curl wget touch mkdir"
_SCRIPT_RUNNERS = ("yarn", "pnpm", "yarn run", "bun run")
_TASK_RUNNERS = "make just task npm pnpm yarn bun rake composer mix go cargo dotnet mvn mvnw gradle gradlew manage.py"
# These change what a command says, not what it does.
_IDLE_OPTIONS = ("-q", "--quiet", "-v", "-vv", "--verbose", "-s", "--silent", "-m", "-am", "--message")
# Each job as people start its name, and how the commands that do it are spelt.
_JOBS = {
    "test": r"test|spec|jest|unit",
    "lint": r"lint|clippy|rubocop|ruff check|flake8",
    "format": r"fmt|format|prettier|black",
    "type": r"tsc|mypy|pyright|type.?check",
    "regen": r"\bgen|codegen|protoc",
    "migrat": r"migrat|alembic",
    "build": r"build",
}


class Command:
    """A command that the agent ran, from behind its wrappers and runners."""

    def __init__(self, run: Run) -> None:
        form = _telling_form(run)
        self.run = run
        self.words = form.words
        self.runners = form.runners
        self.program = program(form.words[0])
        self.subcommands = _subcommands(form.words)
        self.options = [word for word in form.words[1:] if is_option(word)]
        self.operands = [word for word in form.words[1:] if not word.startswith("-") and word not in self.subcommands]

    @property
    def head(self) -> str:
        """The program with its subcommands, which is a pattern for every command of its kind."""
        return " ".join([self.program, *self.subcommands])

    @property
    def short_head(self) -> str:
        """The program with its first subcommand. A later word may be an operand."""
        count = 2 if self.subcommands[:1] in (["run"], ["mod"]) else 1
        return " ".join([self.program, *self.subcommands[:count]])

    @property
    def modifiers(self) -> list[str]:
        """What changes its behaviour: its options, its settings (as `NAME=`), and a `.` for everything."""
        options = [option.partition("=")[0] for option in self.options if option not in _IDLE_OPTIONS]
        settings = [f"{setting.partition('=')[0]}=" for setting in self.run.settings]
        return options + settings + [word for word in self.operands if word == "."]

    @property
    def runs_tasks(self) -> bool:
        """Whether the program does many jobs, so that its name alone says nothing."""
        return self.program in _TASK_RUNNERS.split()

    @property
    def job(self) -> str | None:
        return next((job for job, spelling in _JOBS.items() if re.search(spelling, self.short_head)), None)


@dataclass
class Change:
    """What happened to one file. Its path is from the project's root."""

    path: str
    is_whole: bool  # written from nothing, so perhaps a new file
    is_removed: bool = False
    added: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)


@dataclass
class Work:
    """The calls of a mistake or a fix."""

    commands: list[Command]
    changes: dict[str, Change]

    @property
    def edits(self) -> list[Change]:
        return [change for change in self.changes.values() if not change.is_removed]

    def restores(self, path: str) -> bool:
        """Return whether git is told to take back the changes to a file."""
        commands = [command for command in self.commands if command.head in ("git checkout", "git restore")]
        places = [posixpath.normpath(word) for command in commands for word in command.operands]
        return any(f"{path}/".startswith(f"{place}/") for place in places)


@dataclass
class Episode:
    words: str
    mistake: Work
    fix: Work


def read_work(calls: list[CallEffects], root: str) -> Work:
    """Return what some calls did. No file is read: the project has changed since."""
    changes: dict[str, Change] = {}
    files = ChangedFiles()
    for call in calls:
        inspection = inspect_call(call, root, files)
        files.take_over(inspection.after)
        for file in inspection.touched:
            change = changes.setdefault(file.path, Change(file.path, is_whole=not file.existed))
            _take_in(change, file)
    runs = [run for call in calls for run in call.runs if run.words]
    return Work([Command(run) for run in runs[-_MOST_RUNS:]], changes)


def _take_in(change: Change, file: TouchedFile) -> None:
    change.is_removed = file.is_removed
    lines = FileLines(file, is_arrival=False)
    change.added += [line.text for line in lines.added]
    change.removed += [line.text for line in lines.removed]


def _telling_form(run: Run) -> Form:
    """Return the innermost form, but for `pnpm lint`, where the script's name alone says too little."""
    forms = list(run.forms)
    while len(forms) > 1 and forms[-1].runners and forms[-1].runners[-1] in _SCRIPT_RUNNERS:
        forms.pop()
    return forms[-1]


def _subcommands(words: list[str]) -> list[str]:
    if program(words[0]) in _NO_SUBCOMMANDS.split():
        return []
    places = subcommand_places(words)
    found = [words[place] for place in places]
    if found and found[-1] not in ("run", "mod", "state"):
        return found
    for word in words[max(places, default=0) + 1 :]:
        if not _SUBCOMMAND.fullmatch(word):
            break
        found.append(word)
    return found[:_MOST_SUBCOMMANDS]
