"""Infers a check, with no language model, from a mistake, its fix and the user's words.

Each module of `inference/` reads one kind of clause from the difference between the mistake and the fix, where the
words agree. A check that stops honest work is worse than none, so a reading that is unsure yields nothing.
"""

from collections.abc import Iterator
from itertools import chain, islice

from hub.checks.check import COMMAND, FILE, Check
from hub.checks.clauses import read_clauses
from hub.checks.playing import play
from hub.checks.steps import PASSED
from hub.judge.check_contradiction import contradicts_rule
from hub.judge.inference.commands import command_clauses
from hub.judge.inference.content import content_clauses
from hub.judge.inference.episode import ClauseData, Episode, read_work
from hub.judge.inference.files import file_clauses
from hub.judge.inference.statements import has_reservation, stated_clauses
from hub.judge.inference.steps import step_clauses
from hub.judge.inference.written import written_clauses
from hub.language.orders import topic_of
from hub.matching.effects import CallEffects

__all__ = ["contradicts_rule", "infer_checks"]

_MOST_CHARACTERS = 2000
_MOST_READINGS = 12
_MOST_CHECKS = 3


def infer_checks(
    rule: str, said: str, mistake: list[CallEffects], fix: list[CallEffects], root: str
) -> list[list[ClauseData]]:
    """Return the checks that may fit a rule, as canonical clauses and best first. Often there is none.

    `said` is the user's turn that the rule comes from. The caller still has to prove a check on the real files.
    """
    rule = rule[:_MOST_CHARACTERS]
    topic = topic_of(rule, said)[:_MOST_CHARACTERS]
    words = topic if rule.rstrip(".").lower() in topic.lower() else f"{topic}\n{rule}"
    stated, _ = read_clauses(_outright_clauses(rule))
    # "No git stash and no git clean" bans both, though the mistake ran only one.
    banned = [clause for clause in stated if clause["kind"] == COMMAND]
    also_banned = [clause for clause in banned if not _breaches(clause, mistake, fix, root)]
    checks = [check + also_banned for check in _fitting_checks(words, mistake, fix, root)]
    found: list[list[ClauseData]] = []
    for check in [*checks, stated]:
        if check and check not in found and not contradicts_rule(check, rule):
            found.append(check)
    return found[:_MOST_CHECKS]


def _outright_clauses(rule: str) -> list[ClauseData]:
    clauses = stated_clauses(rule)
    return clauses if clauses or has_reservation(rule) else written_clauses(rule)


def _fitting_checks(
    words: str, mistake: list[CallEffects], fix: list[CallEffects], root: str
) -> Iterator[list[ClauseData]]:
    episode = Episode(words, read_work(mistake, root), read_work(fix, root))
    bans = chain(command_clauses(episode), file_clauses(episode), content_clauses(episode))
    readings = [[clause] for clause in islice(bans, _MOST_READINGS)]
    for reading in [*readings, step_clauses(episode)]:
        clauses, _ = read_clauses(reading)
        if fitting := [clause for clause in clauses if _tells_apart(clause, mistake, fix, root)]:
            yield fitting


def _tells_apart(clause: ClauseData, mistake: list[CallEffects], fix: list[CallEffects], root: str) -> bool:
    """Return whether the mistake breaks a clause and the fix does not."""
    if clause["kind"] == FILE:
        return True  # it was read from the files that each changed; which of them existed, only the caller knows
    broken_at = _breaches(clause, mistake, fix, root)
    return bool(broken_at) and max(broken_at) <= len(mistake)


def _breaches(clause: ClauseData, mistake: list[CallEffects], fix: list[CallEffects], root: str) -> list[int]:
    """Return the place of each call or finish that breaks a clause."""
    before = [(call, PASSED) for call in mistake]
    after = [(call, PASSED) for call in fix]
    played = play(Check("", [clause]), [*before, None, *after, None], root)
    return [index for index, _ in played.breaches]
