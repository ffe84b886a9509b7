"""How a hand-written rule reads when it is taken out of its list."""

import re

from hub.knowledge.on_file.cues import bans, names_rules
from hub.knowledge.on_file.rule import WrittenRule
from hub.language.stance import has_negation

_BAN_SIGNS = ("❌", "🚫", "⛔")
_STEP = re.compile(r"\s*\d+[.)] ")


def as_a_sentence(rule: WrittenRule) -> str:
    """Join a ban to what it bans. A colon ends a clause, so "Never: force push" would be read as for the push."""
    label, colon, rest = rule.text.partition(": ")
    if colon and bans(label):
        return _banned(rest)
    if rule.text.startswith(_BAN_SIGNS):
        return _banned(rule.text)
    is_lead_in = colon and label not in rule.source
    return f"{label} {rest}" if is_lead_in and opens_with_negation(label) else rule.text


def is_a_step(rule: WrittenRule) -> bool:
    """Return whether it is an item of a numbered procedure. Under "Rules", numbers only count."""
    return bool(_STEP.match(rule.source)) and not any(map(names_rules, rule.context[-1:]))


def opens_with_negation(text: str) -> bool:
    return has_negation(" ".join(text.split()[:2]))


def _banned(words: str) -> str:
    words = words.lstrip("".join(_BAN_SIGNS) + " ")
    return words if opens_with_negation(words) else f"Never {words}"
