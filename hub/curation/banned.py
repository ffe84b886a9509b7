"""The commands that a rule is plainly against, which are the only ones that the audit proposes to stop."""

import re
from collections.abc import Sequence

from hub.knowledge.learning import Learning
from hub.language.orders import clause_around, places_of, what_follows
from hub.language.stance import NEGATION, has_condition, has_negation
from hub.language.suggested_scope import commands_by_stance, fits_any
from hub.matching.commands import command_matches

# The negation is of running it. With any other verb, as in "never bypass npm test", the rule may well demand it.
_BAN_OF_RUNNING = re.compile(
    rf"(?:{NEGATION}|\bover)(?: ever)?(?: (?:use|using|run|running|call|calling|execute|invoke))?"
    r"(?: (?:\S+ ){1,3}n?or)? `?$"
)
_CHOOSES = re.compile(r"\b(?:use|prefer)\b", re.IGNORECASE)


def banned_commands(learning: Learning) -> list[str]:
    """Return its scope's commands, or with none those that it names, if it is against every run of each."""
    rule = learning.summary
    unwanted, advised = commands_by_stance(rule)
    commands = list(learning.applies_to.commands or unwanted)
    if has_condition(rule) or any(fits_any(command, advised) for command in commands):
        return []
    if not unwanted:
        # "Use pnpm here", with the scope `npm install`, puts the one in the other's place.
        return commands if advised and _CHOOSES.search(rule) and not has_negation(rule) else []
    return commands if all(_is_banned(learning, command, unwanted, advised) for command in commands) else []


def _is_banned(learning: Learning, command: str, unwanted: Sequence[str], advised: Sequence[str]) -> bool:
    rule = learning.summary
    for name in unwanted:
        if not command_matches(name, command):
            continue  # "Never git push --force" is against only some of `git push`
        # "Use pnpm, not npm for installs" leaves a way out, and the scope `npm install` spells its limit out.
        scope_has_the_limit = advised and (learning.applies_to.paths or not command_matches(command, name))
        for place in places_of(rule, name):
            before, _ = clause_around(rule, place)
            if _BAN_OF_RUNNING.search(before) and (scope_has_the_limit or not what_follows(rule, place)):
                return True
    return False
