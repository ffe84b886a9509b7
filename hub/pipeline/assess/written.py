"""The hand-written rules that a lesson is compared with, and finding one of them again after its file has changed."""

import difflib
import os
from collections.abc import Sequence

from hub.errors import HubError
from hub.knowledge.bullets import hand_written
from hub.knowledge.on_file.rule import WrittenRule
from hub.language.words import content_words
from hub.pipeline.destinations.route import Route
from hub.pipeline.proposals.snapshot import Snapshot
from hub.store.tables import Proposal

_LEAST_LEFT_BY_AN_EDIT = 0.7
_LINES_SEEN_AT_A_GLANCE = 3


def written_rules(now: Snapshot, proposal: Proposal, where: Route) -> list[WrittenRule]:
    """Return the rules on file in the proposal's checkout, and those in the file that it would be written to.

    What only describes is among them: "Tests run on Vitest" says a lesson as well as an order does.
    """
    if proposal.adopts:
        return []  # it is one of them, and the audit compares them with each other
    checkout = checkout_of(now, proposal, where)
    rules = now.on_file(checkout).statements if checkout else []
    if now.store.is_team:
        rules = [rule for rule in rules if not rule.is_private]
    if where.line_file is None:
        return rules
    files = {os.path.realpath(path) for path in {rule.path for rule in rules}}
    return rules if os.path.realpath(where.line_file) in files else rules + _bullets_in_target(now, where)


def checkout_of(now: Snapshot, proposal: Proposal, where: Route) -> str | None:
    """Return its project's checkout. One that is not linked yet is known only to a command that runs in it."""
    if where.project:
        return where.checkout or now.checkout(where.project)
    here = now.place
    if here and here.checkout and proposal.project_key and here.key == proposal.project_key:
        return here.checkout.root
    return None


def find_again(rules: Sequence[WrittenRule], file: str, line: int, text: str, source: str) -> WrittenRule | None:
    """Return the rule that stood at that line: unchanged in any file, or else edited in the same one."""
    unchanged = [rule for rule in rules if rule.text == text]
    if unchanged:
        return min(unchanged, key=lambda rule: (rule.file != file, abs(rule.line - line)))
    in_file = {rule.text: rule for rule in rules if rule.file == file}
    same_lines = [rule.text for rule in in_file.values() if rule.source == source]
    if same_lines:  # the line that introduces it has changed
        closest = difflib.get_close_matches(text, same_lines, n=1, cutoff=0)
    else:
        closest = difflib.get_close_matches(text, in_file, n=1, cutoff=_LEAST_LEFT_BY_AN_EDIT)
    return in_file[closest[0]] if closest else None


def line_for(lesson: str, rule: WrittenRule) -> int:
    """Return the line to point at: the rule's first, unless the lesson's words stand far down in it."""
    lines = rule.source.split("\n")
    if len(lines) <= _LINES_SEEN_AT_A_GLANCE:
        return rule.line
    wanted = content_words(lesson)
    shared = [content_words(line) & wanted for line in lines]
    # Two lines at a time, since a sentence wraps.
    best = max(range(len(lines)), key=lambda n: (len(set().union(*shared[n : n + 2])), len(shared[n])))
    return rule.line + best if best >= _LINES_SEEN_AT_A_GLANCE else rule.line


def _bullets_in_target(now: Snapshot, where: Route) -> list[WrittenRule]:
    path = where.line_file or ""
    try:
        text = now.text(path)
    except HubError:
        return []  # the proposal says why the file cannot be read
    rules = []
    for bullet in hand_written(text or ""):
        source = bullet.line.text
        last_line = bullet.number + source.count("\n")
        rules.append(WrittenRule(bullet.rule, where.line_in or path, path, bullet.number, last_line, source, "bullet"))
    return rules
