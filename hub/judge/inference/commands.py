"""Command clauses: what the mistake ran, the fix did not, and the user's words point at."""

import re
from collections.abc import Iterator

from hub.checks.check import COMMAND
from hub.judge.inference.episode import ClauseData, Command, Episode
from hub.judge.inference.patterns import (
    against_command,
    against_program,
    option_spellings,
    option_words,
    with_option,
)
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

_OVERRIDING = re.compile(r"(?i)force|\bno-|skip|ignore|legacy|insecure|allow|break|hard|approve")
_ORDER_OF_WORK = re.compile(r"(?i)\b(?:first|before|after\w*|too|as well|avant|après|antes|vor|nach)\b|(?<!以)[前后]")
_FROM_NOW_ON = re.compile(r"(?i)\b(?:always|only|from now on|in future|every time)\b")
_TOO_MUCH = re.compile(r"(?i)\b(?:whole|entire|full|all|everything|global\w*|specific)\b")
_ARTICLE = re.compile(r"\b(?:a|an|the|that|this|your|one|every|each) $")


def command_clauses(episode: Episode) -> Iterator[ClauseData]:
    """Yield clauses against the mistake's commands. The surest reading of the words comes first."""
    readings = (
        _named_option,
        _missing_runner,
        _missing_option,
        _missing_operand,
        _rival_program,
        _named_target,
        _named_command,
        _replaced_command,
        _dropped_option,
    )
    for reading in readings:
        for command in reversed(episode.mistake.commands):
            yield from reading(episode, command)


def _clause(pattern: str, unless: str | None = None) -> ClauseData:
    return {"kind": COMMAND, "commands": [pattern], "unless": unless}


def _named_option(episode: Episode, command: Command) -> Iterator[ClauseData]:
    """Read "never force push", after `git push --force`."""
    for option in command.modifiers:
        if _names_option(episode.words, command, option) and not asks_for(episode.words, option):
            yield _clause(with_option(command.head, option))


def _missing_runner(episode: Episode, command: Command) -> Iterator[ClauseData]:
    """Read "everything goes through uv", where the fix runs the same program behind a runner."""
    for again in episode.fix.commands:
        runners = [runner for runner in again.runners if runner not in command.runners]
        if again.program != command.program or not runners:
            continue
        is_named = places_of(episode.words, runners[0].split()[0])
        if is_named or (again.words == command.words and not episode.fix.edits):
            yield _clause(command.program, unless="python*" if runners[0] == "python" else runners[0])


def _missing_option(episode: Episode, command: Command) -> Iterator[ClauseData]:
    """Read "always pass --locked", where the fix runs the command again with it."""
    if _ORDER_OF_WORK.search(episode.words):
        return  # "do a --dry-run first" does not forbid the real run
    for again in _reruns(episode, command):
        head = command.head if command.head == again.head else command.short_head
        for option in again.modifiers:
            if option not in command.modifiers and _names_option(episode.words, again, option):
                yield _clause(head, unless=with_option(head, option))


def _missing_operand(episode: Episode, command: Command) -> Iterator[ClauseData]:
    """Read "don't run the whole suite", where the fix says which part."""
    if command.operands or not _TOO_MUCH.search(episode.words):
        return
    is_named = any(places_like(episode.words, word) for word in command.head.split())
    for again in _reruns(episode, command):
        is_narrower = again.operands or len(again.subcommands) > len(command.subcommands)
        if is_narrower and (is_named or not episode.fix.edits):
            yield _clause(command.head, unless=f"{command.head} *")


def _rival_program(episode: Episode, command: Command) -> Iterator[ClauseData]:
    """Read "we use pnpm", after `npm install`."""
    words = episode.words
    is_spared = asks_for(words, command.program) or _ORDER_OF_WORK.search(words)
    if is_spared and not refuses(words, command.program):
        return
    programs = {program(form.words[0]) for other in episode.fix.commands for form in other.run.forms}
    for name in dict.fromkeys(re.findall(r"[a-z][a-z0-9-]*", words.lower())):
        rivals = rivals_with(command.program.rstrip("3"), name)
        if rivals and (name in programs or asks_for(words, name)):
            yield against_program(command, [rival for rival in rivals if rival != name])


def _named_target(episode: Episode, command: Command) -> Iterator[ClauseData]:
    """Read "don't push to main" and "never touch prod", where an argument names the place."""
    kept = {word for again in _reruns(episode, command) for word in again.words}
    values = [option.partition("=")[2] for option in command.options]
    is_action_named = bool(command.subcommands and places_like(episode.words, command.subcommands[0]))
    head = command.short_head if is_action_named else command.program
    for argument in command.operands + values:
        if argument in kept:
            continue
        if re.search(r"\bprod(?:uction)?\b", argument) and re.search(r"(?i)\bprod(?:uction)?\b", episode.words):
            yield _clause(f"{head} *prod*")
        elif is_action_named and argument.isalpha() and argument not in FILLERS and refuses(episode.words, argument):
            yield _clause(f"{head} {argument}")


def _named_command(episode: Episode, command: Command) -> Iterator[ClauseData]:
    """Read "never run db push" and "no sudo"."""
    for wrapper in command.run.forms[:-1]:
        name = program(wrapper.words[0])
        if _is_banned(episode.words, name, is_verb=False):
            yield _clause(name)
    head = command.head.split()
    for end in range(len(head), 0, -1):
        last_two = " ".join(head[:end][-2:])
        if _is_banned(episode.words, head[end - 1], is_verb=end > 1) or _is_blamed(episode.words, last_two):
            yield against_command(" ".join(head[:end]))
            return


def _is_banned(words: str, name: str, *, is_verb: bool) -> bool:
    """Return whether the words forbid a name outright. "Don't commit secrets" does not forbid `commit`."""
    for place in places_like(words, name):
        has_object = what_follows(words, place) not in ("", "command", "commands", "commits")
        is_narrowed = has_object if is_verb else is_limited(words, place)
        is_noun = _ARTICLE.search(clause_around(words, place)[0])
        if speaks_against(words, *place) and not is_narrowed and not is_noun:
            return True
    return False


def _is_blamed(words: str, name: str) -> bool:
    """Return whether a complaint spells out a command of two words, and neither asks for it nor limits it."""
    if " " not in name or not has_negation(words):
        return False
    places = places_of(words, name)
    return bool(places) and not any(is_asked_for(words, place) or is_limited(words, place) for place in places)


def _replaced_command(episode: Episode, command: Command) -> Iterator[ClauseData]:
    """Read "tests go through make test", where a command of the fix does the same job with another program."""
    words = episode.words
    earlier = {ran.head for ran in episode.mistake.commands}
    if asks_for(words, command.program) or _ORDER_OF_WORK.search(words):
        return
    for other in episode.fix.commands:
        if other.program == command.program or other.head in earlier:
            continue
        is_wrapper = other.program == f"{command.program}w"  # as in ./mvnw
        is_named = places_of(words, other.program)
        has_same_arguments = len(command.words) > 1 and other.words[1:][-len(command.words) + 1 :] == command.words[1:]
        if is_wrapper or (is_named and has_same_arguments and not other.runs_tasks):
            yield _clause(command.program)
        elif is_named and command.job and command.job == other.job:
            yield _clause(command.short_head if command.runs_tasks else command.program)


def _dropped_option(episode: Episode, command: Command) -> Iterator[ClauseData]:
    """Read a fix that runs the command again without one option, which the words only describe.

    Unless the option overrides a safeguard, the fix must edit nothing: or else the correction is about the edit.
    """
    if not has_negation(episode.words) and not _FROM_NOW_ON.search(episode.words):
        return
    for again in _reruns(episode, command):
        dropped = [option for option in command.modifiers if option not in again.modifiers]
        is_only_change = len(dropped) == 1 and not episode.fix.edits and set(again.options) <= set(command.options)
        for option in dropped:
            if is_only_change or _OVERRIDING.search(option):
                yield _clause(with_option(command.head, option))


def _reruns(episode: Episode, command: Command) -> list[Command]:
    """Return the fix's commands of the same kind."""
    same_program = [again for again in episode.fix.commands if again.program == command.program]
    if not command.subcommands:
        return same_program
    return [again for again in same_program if again.short_head == command.short_head]


def _names_option(words: str, command: Command, option: str) -> bool:
    """Return whether the words hold an option, or all the words that it is made of."""
    for spelling in option_spellings(command.head, option):
        parts = [part for part in option_words(spelling) if part not in word_parts(command.head)]
        is_spelt = spelling != "." and places_of(words, spelling.removesuffix("="))
        if is_spelt or (parts and all(places_like(words, part) for part in parts)):
            return True
    return False
