"""Step clauses: a command that the user asks for, which the mistake left out and the fix ran."""

import posixpath
import re

from hub.checks.check import FINISH, STEP
from hub.judge.inference.episode import ClauseData, Command, Episode
from hub.judge.inference.places import PROSE, ending, named_folders, names_kind, same_kind
from hub.language.orders import places_like, places_of, word_parts
from hub.language.stance import NEGATION

_OCCASION = re.compile(
    r"\b(?:before|after\w*|when\w*|always|every|each|any|until|without|unless|forg[eo]t\w*|finish\w*|needs?|must|first"
    r"|avant|après|toujours|antes|despu[eé]s|depois|siempre|sempre|bevor|vor|nach|immer|после|перед|всегда)\b|[前后後]|每次"
)
_GATE = rf"(?:\b(?:before|until|avant|antes|bevor|vor|перед)\b|{NEGATION})[^.,;]{{0,30}}?"
_GATES = {
    "git commit": re.compile(rf"{_GATE}\b(?:commit|коммит)|(?:提交|commit|コミット)\s?[之の]?前"),
    "git push": re.compile(rf"{_GATE}\b(?:push|pouss|пуш)|(?:推送|push)\s?[之の]?前"),
}
_NO_STEPS = "git cd ls cat echo grep rg find head tail rm mv cp mkdir sed tee wc"


def step_clauses(episode: Episode) -> list[ClauseData]:
    """Return a clause for each step, since "format and lint" asks for both."""
    paths = _changed_kinds(episode)
    if not paths or not _OCCASION.search(episode.words.lower()):
        return []
    commands = [command for command in episode.fix.commands if command.program not in _NO_STEPS.split()]
    patterns = [_named_step(episode.words, command) for command in commands]
    before = gates(episode.words)
    return [{"kind": STEP, "commands": [pattern], "paths": paths, "before": before} for pattern in patterns if pattern]


def gates(words: str) -> list[str]:
    """Return what the step has to come before."""
    return [command for command, cue in _GATES.items() if cue.search(words.lower())] or [FINISH]


def _named_step(words: str, command: Command) -> str | None:
    """Return a pattern for a command, as exact as the words are, or None if they do not name it."""
    head = command.head.split()
    while head and (head[-1] == "run" or not _is_named(words, head[-1])):
        head.pop()
    is_only_a_job = head[-1:] == [command.job] and not places_of(words, command.program)  # "tests", not `npm test`
    is_too_short = len(head) < (2 if command.runs_tasks else 1)
    if not is_only_a_job and not is_too_short:
        return " ".join(head)
    if command.job and _is_to_be_run(words, command.job):
        return command.short_head if command.runs_tasks else command.program
    return None


def _is_to_be_run(words: str, job: str) -> bool:
    """Return whether the words ask for a job, and do not only talk of it as "tests need clear names" does."""
    if not re.search(rf"(?i)\b{job}", words):
        return False
    is_run = re.search(r"(?i)\b(?:(?:re-?)?run\w*|ran|pass\w*|green)\b", words)
    return bool(is_run) or job in ("lint", "format", "regen") or re.search(rf"(?i){job}[^.]* before", words) is not None


def _is_named(words: str, name: str) -> bool:
    parts = word_parts(posixpath.splitext(name)[0])
    return bool(places_of(words, name)) or (bool(parts) and all(places_like(words, part) for part in parts))


def _changed_kinds(episode: Episode) -> list[str]:
    """Return globs for the changes that call for the step: those that the words name, or else the code that changed."""
    paths = list(episode.mistake.changes)
    named = [glob for path in paths if (glob := _named_kind(episode.words, path))]
    code = [path for path in paths if ending(path) not in PROSE] or paths
    return named or [f"**/{same_kind(path)}" for path in code]


def _named_kind(words: str, path: str) -> str | None:
    name = posixpath.basename(path)
    if places_of(words, name):
        return f"**/{name}"
    folders = [folder for folder, _ in named_folders(words, path) if not re.search(r"tests?$|specs?$", folder)]
    if folders:
        return f"{folders[0]}/**/{same_kind(path)}"
    if names_kind(words, path):
        return f"**/{same_kind(path)}"
    title = re.escape(name.split(".")[0].rstrip("s"))
    if re.search(rf"(?i)\b(?:touch|chang|edit|modif)\w* (?:\w+ )?{title}|\b{title}s? (?:change|edit)", words):
        return f"**/{name}"
    return None
