"""Command clauses: what the mistake ran, the fix did not, and the user's words point at."""

import re
from collections.abc import Iterator

from hub.checks.check import COMMAND
from hub.judge.inference.episode import ClauseData, Command, Episode
from hub.language.lexicon import rivals_with
from hub.language.orders import (
    asks_for,
    clause_around,
    is_asked_for,
    is_limited,
    places_like,
    places_of,
    refuses,
    what_follows,
    word_parts,
)
from hub.language.stance import has_negation, speaks_against
from hub.language.words import FILLERS
from hub.matching.programs import program

_PACKAGE_MANAGERS = ("npm", "pnpm", "yarn", "bun", "pip", "pip3", "uv", "poetry", "pipenv", "conda")
_MANAGING = ("install", "i", "ci", "add", "remove", "uninstall", "update", "upgrade", "run", "test")
_SAME_OPTIONS = {
    "git push": ("--force", "-f"),
    "git commit": ("--no-verify", "-n"),
    "git add": ("-A", "--all", "."),
    "npm install": ("-g", "--global"),
}
# These change what a command says, not what it does.
_IDLE_OPTIONS = ("-q", "--quiet", "-v", "-vv", "--verbose", "-s", "--silent", "-m", "-am", "--message")
_ORDER_OF_WORK = re.compile(r"\b(?:first|before)\b", re.IGNORECASE)


def command_clauses(episode: Episode) -> Iterator[ClauseData]:
    """Yield clauses against the mistake's commands. The narrowest reading of the words comes first."""
    readings = (_named_option, _missing_runner, _missing_option, _rival_program, _named_command, _redone_command)
    for reading in readings:
        for command in reversed(episode.mistake.commands):
            yield from reading(episode, command)


def _clause(commands: list[str], unless: list[str] | None = None) -> ClauseData:
    return {"kind": COMMAND, "commands": commands, "unless": unless}


def _named_option(episode: Episode, command: Command) -> Iterator[ClauseData]:
    """Read "never force push", after `git push --force`."""
    for option in _options(command):
        if _names_option(episode.words, command, option) and not asks_for(episode.words, option):
            yield _clause([_with_option(command, option)])


def _missing_option(episode: Episode, command: Command) -> Iterator[ClauseData]:
    """Read "always pass --locked", where the fix runs the command again with it."""
    if _ORDER_OF_WORK.search(episode.words):
        return  # "do a --dry-run first" does not forbid the real run
    for again in _reruns(episode, command):
        for option in _options(again):
            if option not in _options(command) and _names_option(episode.words, again, option):
                yield _clause([_shared_head(command, again)], [_with_option(again, option)])


def _missing_runner(episode: Episode, command: Command) -> Iterator[ClauseData]:
    """Read "everything goes through uv", where the fix runs the same program behind a runner."""
    for again in episode.fix.commands:
        runners = [runner for runner in again.runners if runner not in command.runners]
        if again.program != command.program or not runners:
            continue
        is_named = places_of(episode.words, runners[0].split()[0])
        if is_named or (again.words == command.words and not episode.fix.edits):
            yield _clause([command.program], ["python*" if runners[0] == "python" else runners[0]])


def _rival_program(episode: Episode, command: Command) -> Iterator[ClauseData]:
    """Read "we use pnpm", or a fix that gives the same arguments to another program."""
    if asks_for(episode.words, command.program) and not episode.fix.commands:
        return
    name = command.program.rstrip("3")
    chosen = [word.lower() for word in re.findall(r"[A-Za-z][\w-]*", episode.words)]
    for other in dict.fromkeys(chosen):
        rivals = rivals_with(name, other)
        if rivals and _is_chosen(episode, other):
            yield _against_program(command, [rival for rival in rivals if rival != other])
    for other_command in episode.fix.commands:
        if _takes_over(episode, command, other_command):
            yield _against_program(command, [])


def _is_chosen(episode: Episode, name: str) -> bool:
    is_run = any(program(command.run.forms[0].words[0]) == name for command in episode.fix.commands)
    is_run |= any(command.program == name for command in episode.fix.commands)
    return is_run or asks_for(episode.words, name)


def _takes_over(episode: Episode, command: Command, other: Command) -> bool:
    """Return whether a command of the fix does the job of one of the mistake, with another program."""
    if other.program == command.program or any(ran.head == other.head for ran in episode.mistake.commands):
        return False
    is_wrapper = other.program == f"{command.program}w"  # as in ./mvnw
    if is_wrapper:
        return True
    has_same_arguments = len(command.words) > 1 and other.words[1:] == command.words[1:]
    is_named = asks_for(episode.words, other.program) and not _ORDER_OF_WORK.search(episode.words)
    return has_same_arguments and is_named


def _against_program(command: Command, rivals: list[str]) -> ClauseData:
    """Forbid a program. Of a package manager, and its rivals, forbid only what acts on the project."""
    subcommand = command.subcommands[0] if command.subcommands else ""
    if subcommand not in _MANAGING or command.program not in _PACKAGE_MANAGERS:
        return _clause([command.program])
    names = dict.fromkeys([command.program, *rivals])
    if "pip" in names:
        names["pip3"] = None
    programs = "|".join(names)
    is_global = {"-g", "--global"} & set(command.options)
    return _clause([f"{programs} {'|'.join(_MANAGING)}"], [] if is_global else [f"{programs} -g|--global"])


def _named_command(episode: Episode, command: Command) -> Iterator[ClauseData]:
    """Read "never run db push" and "don't push to main"."""
    words = episode.words
    for wrapper in command.run.forms[:-1]:
        name = program(wrapper.words[0])
        if name != command.program and _is_banned(words, name):
            yield _clause([name])
    head = [command.program, *command.subcommands]
    targets = _named_targets(episode, command)
    for end in range(len(head), 0, -1):
        pattern = " ".join(head[:end])
        name = head[end - 1]
        if targets and end == len(head) and (places_like(words, name) or refuses(words, targets[0])):
            yield _clause([f"{pattern} {targets[0]}"])
        elif _is_banned(words, name, is_verb=end > 1) or _is_blamed(episode, " ".join(head[max(0, end - 2) : end])):
            yield _clause([pattern])
            yield from _needs_an_operand(episode, command)
            return


def _is_banned(words: str, name: str, *, is_verb: bool = False) -> bool:
    """Return whether the words forbid a name outright. "Don't commit secrets" does not forbid `commit`."""
    for place in places_like(words, name):
        is_narrowed = what_follows(words, place) if is_verb else is_limited(words, place)
        is_noun = re.search(r"\b(?:a|an|the|that|this|your|one|every|each) $", clause_around(words, place)[0])
        if speaks_against(words, *place) and not is_narrowed and not is_noun:
            return True
    return False


def _is_blamed(episode: Episode, name: str) -> bool:
    """Return whether a complaint spells out a command of two words, and neither asks for it nor limits it."""
    words = episode.words
    if " " not in name or not has_negation(words):
        return False
    places = places_of(words, name)
    return bool(places) and not any(is_asked_for(words, place) or is_limited(words, place) for place in places)


def _named_targets(episode: Episode, command: Command) -> list[str]:
    """Return the command's arguments that the user speaks against, such as a branch or an environment."""
    values = [option.partition("=")[2] for option in command.options]
    kept = {word for again in episode.fix.commands if again.head == command.head for word in again.words}
    found = []
    for word in command.operands + values:
        if word.isalpha() and word not in kept and word not in FILLERS and refuses(episode.words, word):
            found.append(f"*{word}*" if word in values else word)
    return found


def _needs_an_operand(episode: Episode, command: Command) -> Iterator[ClauseData]:
    for again in _reruns(episode, command):
        if not command.operands and len(again.words) > len(command.words) and not again.options:
            yield _clause([command.head], [f"{command.head} *"])


def _redone_command(episode: Episode, command: Command) -> Iterator[ClauseData]:
    """Read a fix that edits nothing, and only runs the command again without one of its options."""
    if episode.fix.edits:
        return
    for again in _reruns(episode, command):
        dropped = [option for option in _options(command) if option not in _options(again)]
        if len(dropped) == 1 and set(again.options) <= set(command.options):
            yield _clause([_with_option(command, dropped[0])])


def _reruns(episode: Episode, command: Command) -> list[Command]:
    start = [command.program, *command.subcommands[:1]]
    return [again for again in episode.fix.commands if [again.program, *again.subcommands[:1]] == start]


def _shared_head(command: Command, again: Command) -> str:
    return command.head if command.head == again.head else " ".join(command.head.split()[:2])


def _options(command: Command) -> list[str]:
    """Return what changes a command's behaviour: its options, its settings, and a `.` for everything."""
    options = [option.partition("=")[0] for option in command.options if option not in _IDLE_OPTIONS]
    settings = [f"{setting.partition('=')[0]}=" for setting in command.run.settings]
    return options + settings + [word for word in command.operands if word == "."]


def _names_option(words: str, command: Command, option: str) -> bool:
    """Return whether the words hold an option, or all the words that it is made of."""
    for spelling in _spellings(command, option):
        parts = [part for part in _option_words(spelling) if part not in word_parts(command.head)]
        is_spelt = spelling != "." and places_of(words, spelling.removesuffix("="))
        if is_spelt or (parts and all(places_like(words, part) for part in parts)):
            return True
    return False


def _option_words(option: str) -> list[str]:
    return word_parts(option.removeprefix("-D"))  # Java's way to set a property


def _spellings(command: Command, option: str) -> tuple[str, ...]:
    same = _SAME_OPTIONS.get(command.head, ())
    return same if option in same else (option,)


def _with_option(command: Command, option: str) -> str:
    """Return a pattern for the command with an option. One that has a telling name holds for the whole program."""
    is_telling = len(_option_words(option)) > 1 and command.head not in _SAME_OPTIONS
    head = command.program if is_telling else " ".join(command.head.split()[:3])
    if option.endswith("="):
        return f"{option}* {head}"
    return f"{head} {'|'.join(_spellings(command, option))}"
