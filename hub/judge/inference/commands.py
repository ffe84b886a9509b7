"""Command clauses: what the mistake ran, the fix did not, and the user's words point at."""

import re
from collections.abc import Iterator

from hub.checks.check import COMMAND
from hub.judge.inference.episode import ClauseData, Command, Episode
from hub.judge.inference.patterns import (
    against_command,
    against_program,
    only_asking,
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
from hub.language.stance import NEGATION, has_negation, speaks_against
from hub.language.words import FILLERS
from hub.matching.programs import program
from hub.matching.runners import SHELLS

_OVERRIDING = re.compile(r"(?i)force|\bno-|skip|ignore|legacy|insecure|allow|break|hard|approve")
_ORDER_OF_WORK = re.compile(r"(?i)\b(?:first|before|after\w*|too|as well|avant|après|antes|vor|nach)\b|(?<!以)[前后]")
_FROM_NOW_ON = re.compile(r"(?i)\b(?:always|only|from now on|in future|every time)\b")
_TOO_MUCH = re.compile(r"(?i)\b(?:whole|entire|full|all|everything|global\w*|specific)\b")
_NOT_AGAIN = re.compile(rf"{NEGATION} (?:ever )?(?:again|(?:run|start|launch|do) (?:it|that|this|one|another))\b")
_PRODUCTION = re.compile(r"(?i)\bprod(?:uction)?\b")
_ARTICLE = re.compile(r"\b(?:a|an|the|that|this|your|one|every|each) $")


def command_clauses(episode: Episode) -> Iterator[ClauseData]:
    """Yield clauses against the mistake's commands. The surest reading of the words comes first."""
    readings = (
        _named_option,
        _missing_runner,
        _missing_option,
        _missing_operand,
        _rival_program,
        _piped_script,
        _production,
        _named_target,
        _named_command,
        _replaced_command,
        _dropped_option,
    )
    for reading in readings:
        for command in reversed(episode.mistake.commands):
            yield from reading(episode, command)


def _clause(pattern: str, unless: str | None = None) -> ClauseData:
    exceptions = [unless] if unless else []
    if " " not in pattern:
        exceptions.append(only_asking(pattern))
    return {"kind": COMMAND, "commands": [pattern], "unless": exceptions}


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


def _piped_script(episode: Episode, command: Command) -> Iterator[ClauseData]:
    """Read "never pipe curl into a shell"."""
    if command.program in SHELLS and command.run.piped_from and re.search(r"(?i)pip(?:e|ing)|curl|wget", episode.words):
        yield _clause("curl|wget | sh|bash|zsh")


def _production(episode: Episode, command: Command) -> Iterator[ClauseData]:
    """Read "never touch prod", where an argument names it. It is spelt in many ways."""
    if _PRODUCTION.search(episode.words) and any(map(_PRODUCTION.search, command.words[1:])):
        head = command.short_head if _names_action(episode.words, command) else command.program
        yield _clause(f"{head} *prod*")


def _named_target(episode: Episode, command: Command) -> Iterator[ClauseData]:
    """Read "don't push to main" and "never chmod 777"."""
    if not _names_action(episode.words, command):
        return
    for operand in command.operands:
        if operand.isalnum() and operand not in FILLERS and refuses(episode.words, operand):
            yield _clause(f"{command.short_head} {operand}")


def _names_action(words: str, command: Command) -> bool:
    return bool(places_like(words, command.short_head.split()[-1]))


def _named_command(episode: Episode, command: Command) -> Iterator[ClauseData]:
    """Read "never run db push" and "no sudo"."""
    for wrapper in command.run.forms[:-1]:
        name = program(wrapper.words[0])
        if _is_banned(episode.words, name, is_verb=False):
            yield _clause(name)
    head = command.head.split()
    for end in range(len(head), 0, -1):
        if _is_banned(episode.words, head[end - 1], is_verb=end > 1) or _is_blamed(episode, head[:end]):
            clause = against_command(" ".join(head[:end]))
            if command.subcommands == ["install"] and not command.operands:
                clause["unless"] = [f"{command.head} *"]  # adding a package is another job
            yield clause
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


def _is_blamed(episode: Episode, head: list[str]) -> bool:
    """Return whether a complaint is about a subcommand that it names, and neither asks for it nor limits it."""
    words = episode.words
    if len(head) < 2:
        return False
    siblings = [other.short_head for other in episode.fix.commands if other.program == head[0]]
    if _NOT_AGAIN.search(words.lower()):
        places = places_of(words, head[-1])
    elif has_negation(words) or any(asks_for(words, sibling) for sibling in siblings):
        places = places_of(words, " ".join(head[-2:]))
    else:
        return False
    return bool(places) and not any(is_asked_for(words, place) or is_limited(words, place) for place in places)


def _replaced_command(episode: Episode, command: Command) -> Iterator[ClauseData]:
    """Read "tests go through make test", where a command of the fix does the same job with another program."""
    words = episode.words
    if asks_for(words, command.program) or _ORDER_OF_WORK.search(words):
        return
    earlier = {ran.head for ran in episode.mistake.commands}
    for other in episode.fix.commands:
        is_new = other.program != command.program and other.head not in earlier
        if is_new and (pattern := _what_is_replaced(words, command, other)):
            yield _clause(pattern)


def _what_is_replaced(words: str, command: Command, other: Command) -> str | None:
    if other.program == f"{command.program}w":  # a project's wrapper, as in ./mvnw
        return command.program
    if not places_of(words, other.program):
        return None
    arguments = command.words[1:]
    if arguments and other.words[-len(arguments) :] == arguments and not other.runs_tasks:
        return command.program
    if command.job and command.job == other.job:
        return command.short_head if command.runs_tasks else command.program
    return None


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
