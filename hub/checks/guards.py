"""Command clauses, and the guards that a scope's commands make."""

from __future__ import annotations

from hub.checks.check import COMMAND, Clause
from hub.matching.commands import Pattern, pattern_words
from hub.matching.programs import is_option, program
from hub.matching.runners import launched
from hub.matching.runs import Run, read_runs

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

# Nobody runs these through `npx` or `uv run`.
_SYSTEM_PROGRAMS = (
    "git gh rm mv cp cat ls grep find sed chmod chown kill killall pkill curl wget sudo ssh docker podman kubectl helm"
    " terraform make cargo go npm pnpm yarn bun uv poetry brew apt apt-get mvn gradle dotnet psql"
)


def forbidden_runs(clause: Clause, runs: list[Run], advised: list[str]) -> list[Run]:
    """Return the commands that break a command clause."""
    patterns = [Pattern(text) for text in clause.commands]
    exceptions = [Pattern(text) for text in clause.unless]
    matching = [run for run in runs if any(_forbids(pattern, run, advised) for pattern in patterns)]
    return [run for run in matching if not any(pattern.matches(run) for pattern in exceptions)]


def guard_clause(patterns: Iterable[str]) -> dict[str, object]:
    """Return the command clause that stops what a scope's patterns match."""
    commands = []
    for text in patterns:
        words = pattern_words(text)
        if words and Pattern(text).settings:  # in a scope they ask for nothing
            commands.append(" ".join(f'"{word}"' if " " in word else word for word in words))
        elif words:
            commands.append(text)
    return {"kind": COMMAND, "commands": commands}


def grown_reach(pattern: str, advised: Iterable[str] = ()) -> str | None:
    """Return what a guard stops beyond its own words in their order, to follow "It now also stops". None if nothing.

    Containers and scripts that a shell runs are left out, since they hold for every guard alike.
    """
    words = pattern_words(pattern)
    if not words:
        return None
    if any("*" in word or "|" in word for word in words):
        return "whatever its `*` and `|` stand for"
    if runner := _likely_runner(words, list(advised)):
        return f"`{runner} {' '.join(words)}`"
    options = [word for word in words[1:] if is_option(word)]
    if options and (len(words) > 2 or not options[0].startswith("--")):
        return "its options in another order, joined or apart"
    return None


def _likely_runner(words: list[str], advised: list[str]) -> str | None:
    name = program(words[0])
    launch = launched(words)
    if name in _SYSTEM_PROGRAMS.split() or (launch and launch.runner and not name.startswith("python")):
        return None
    if name.startswith("pip"):
        runners = ["python -m", "uv run"]
    elif name.startswith("py"):
        runners = ["uv run", "poetry run"]
    else:
        runners = ["npx", "uv run", "bundle exec"]
    asked = _advised_runners(Pattern(" ".join(words)), advised)
    return next((runner for runner in runners if runner not in asked), None)


def _forbids(pattern: Pattern, run: Run, advised: list[str]) -> bool:
    form = pattern.first_match(run)
    if form is None:
        return False
    return not form.runners or _advised_runners(pattern, advised).isdisjoint(form.runners)


def _advised_runners(pattern: Pattern, advised: list[str]) -> set[str]:
    """Return the runners that the rule asks for: alone, or in front of the very command that the pattern stops."""
    runners: set[str] = set()
    for run in (run for line in advised for run in read_runs(line) if run.words):
        if form := pattern.first_match(run):
            runners.update(form.runners)
        launch = launched(run.words)
        if launch and launch.runner and not launch.words and _names_only(launch.runner, run.words):
            runners.add(launch.runner)
    return runners


def _names_only(runner: str, words: list[str]) -> bool:
    """Return whether the words are the bare runner. `yarn add` asks for a subcommand, not for `yarn` in front."""
    return " " in runner or len(words) == 1
