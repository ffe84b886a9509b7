"""When an adopted rule's line is changed or removed by hand, or its file's scope is, Chain proposes to follow."""

import functools
import os
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from difflib import SequenceMatcher

from sqlmodel import Session, col, select

from hub.checks.levels import REMIND
from hub.errors import HubError
from hub.home.ids import derived_id
from hub.home.projects import Project
from hub.home.text import folded, shorten
from hub.judge.check_inference import contradicts_rule
from hub.judge.inference.written import written_clauses
from hub.knowledge.bullets import in_mid_merge
from hub.knowledge.learning import Learning
from hub.knowledge.on_file.finding import path_of, rules_on_file
from hub.knowledge.on_file.rule import WrittenRule, is_private
from hub.language.stance import has_negation
from hub.language.words import content_words
from hub.pipeline.assess.lessons import about_learning
from hub.pipeline.intake.adoption.past_wording import FileHistory
from hub.pipeline.intake.adoption.scoping import in_new_scope, with_new_globs
from hub.pipeline.intake.adoption.suggesting import inferred_check
from hub.pipeline.intake.trial.verdict import Clauses
from hub.pipeline.proposals import lifecycle
from hub.pipeline.proposals.actions import RETIRE, UPDATE
from hub.pipeline.proposals.records import tell_hooks
from hub.pipeline.proposals.snapshot import Snapshot
from hub.pipeline.review.adopting import ADOPTION, FOLLOWING, take_over, written_now
from hub.pipeline.review.rules import enter
from hub.pipeline.write.journal import pipeline_lock
from hub.store.tables import Proposal

# How alike a rule must be to count as the new wording: one that git shows to be new, and any other.
_LIKE_IF_NEW = 0.4
_LIKE_OTHERWISE = 0.65
_WHAT_IT_NAMES = ("commands", "paths", "text", "before")  # the keys of a clause
_ALLOWING = re.compile(r"(?i)\b(?:except\w*|unless|outside|(?:is|are)(?: now)? (?:fine|ok|okay|allowed))\b")
_RANK = 4  # that of a single correction


@dataclass(frozen=True)
class _Edit:
    """A line is gone from its file, or holds for other paths. `successor` is the rule that took its place."""

    successor: WrittenRule | None

    def origin(self, learning: Learning) -> str:
        words = "\n".join([folded(self.successor.text), *self.successor.paths]) if self.successor else ""
        return f"{FOLLOWING}{learning.id}:{derived_id('W', words.encode(errors='replace'))}"


class _Checkout:
    def __init__(self, now: Snapshot, root: str, adopted: Sequence[Learning]) -> None:
        self._now = now
        self._root = root
        self._on_file = now.on_file(root)
        self._taken = {folded(learning.adopted_text or "") for learning in adopted}
        self._history = functools.cache(functools.partial(FileHistory, root))

    def find(self, file: str, text: str) -> WrittenRule | None:
        """Return the rule if it is written, in its own file or moved to another."""
        rule = written_now(self._now, self._root, file, text)
        return rule and self._on_file.with_copies(rule)

    def new_scope_of(self, learning: Learning, rule: WrittenRule) -> _Edit | None:
        """Return the edit by which a rule that is still written came to hold for other paths, if there was one."""
        return _Edit(rule) if _has_new_scope(learning, rule) and self._is_settled(learning.adopted_from or "") else None

    def edit_of(self, file: str, text: str) -> _Edit | None:
        """Return what became of a rule that is not written here, or None if that was nobody's edit."""
        if not self._is_settled(file):
            return None
        history = self._history(file)
        earlier = history.last_version_with(text)
        if earlier is None and history.is_written_elsewhere(text):
            return None
        return _Edit(self._successor(file, text, earlier))

    def _is_settled(self, file: str) -> bool:
        """Return whether the file can be read and is in no merge, so that what it lacks is really gone."""
        if file in self._on_file.unread:
            return False
        try:
            return not in_mid_merge(self._now.text(path_of(self._root, file)) or "")
        except HubError:
            return False

    def _successor(self, file: str, text: str, earlier: set[str] | None) -> WrittenRule | None:
        if os.path.isfile(path_of(self._root, file)):
            rules = rules_on_file(self._root, [file]).statements
            are_new = earlier is not None
        else:  # it may have been renamed
            rules = [rule for rule in self._on_file.statements if rule.is_private == is_private(file)]
            are_new = False
        known = self._taken | (earlier or set())
        likeness = {rule: _likeness(text, rule.text) for rule in rules if folded(rule.text) not in known}
        if are_new:
            likeness |= {rule: 1.0 for rule in likeness if _bans_the_same(text, rule.text)}
        best = max(likeness, key=likeness.__getitem__, default=None)
        least = _LIKE_IF_NEW if are_new else _LIKE_OTHERWISE
        return self._on_file.with_copies(best) if best and likeness[best] >= least else None


def _has_new_scope(learning: Learning, rule: WrittenRule) -> bool:
    """Return whether its file's scope has changed, to one that the note has not been given already."""
    return set(rule.paths) not in (set(learning.adopted_paths), set(learning.applies_to.paths))


def _likeness(old: str, new: str) -> float:
    """Return how much of their words two rules share, from 0 to 1. A rule that was only added to counts as alike."""
    old_words, new_words = _words(old), _words(new)
    matcher = SequenceMatcher(None, old_words, new_words, autojunk=False)
    shared = sum(block.size for block in matcher.get_matching_blocks())
    return (matcher.ratio() + shared / max(min(len(old_words), len(new_words)), 1)) / 2


def _words(text: str) -> list[str]:
    """Return its words. In a script without spaces, each character is one."""
    return re.findall(r"[a-z0-9]+|\w", folded(text))


def follow_hand_edits(now: Snapshot, only: Project | None = None) -> list[str]:
    """Propose to follow each hand edit once, and withdraw what the files have overtaken. Return the new ids."""
    is_ours = (col(Proposal.origin) == ADOPTION) | col(Proposal.origin).startswith(FOLLOWING)
    untouched = select(Proposal).where(is_ours, Proposal.status == lifecycle.PENDING, Proposal.evidence_count == 0)
    with now.store.reading() as session:
        waiting = session.exec(untouched).all()
    made = []
    for project in [only] if only else now.projects:
        its_learnings = [learning for learning in now.adopted(project.id) if learning.adopted_text]
        its_proposals = [proposal for proposal in waiting if proposal.project_id in project.ids]
        root = now.checkout(project) if its_learnings or its_proposals else None
        if root:
            made += _follow(now, _Checkout(now, root, its_learnings), its_learnings, its_proposals)
    return made


def _follow(now: Snapshot, checkout: _Checkout, learnings: list[Learning], waiting: list[Proposal]) -> list[str]:
    edits: dict[str, tuple[Learning, _Edit]] = {}
    undecidable = set()
    for learning in learnings:
        file, text = learning.adopted_from or "", learning.adopted_text or ""
        written = checkout.find(file, text)
        edit = checkout.new_scope_of(learning, written) if written else checkout.edit_of(file, text)
        if edit:
            edits[edit.origin(learning)] = (learning, edit)
        elif not written:
            undecidable.add(learning.id)
    standing = [each for each in waiting if each.origin in edits or each.subject_id in undecidable]
    passed = [each.id for each in waiting if each not in standing and _has_passed(checkout, each)]
    if not edits and not passed:
        return []
    with pipeline_lock(now.store), now.store.writing() as session:
        _withdraw(session, passed)
        before = set(session.exec(select(Proposal.origin).where(col(Proposal.origin).startswith(FOLLOWING))))
        made = [_propose(now, session, *edits[origin]) for origin in edits if origin not in before]
    tell_hooks(now.store)
    return made


def _has_passed(checkout: _Checkout, proposal: Proposal) -> bool:
    if proposal.origin != ADOPTION:
        return True
    file, text = proposal.adopts["file"], proposal.adopts["text"]
    if written := checkout.find(file, text):
        return set(written.paths) != set(proposal.adopts.get("paths", ()))
    return checkout.edit_of(file, text) is not None


def _withdraw(session: Session, proposal_ids: list[str]) -> None:
    for proposal_id in proposal_ids:
        proposal = session.get(Proposal, proposal_id)
        if proposal and proposal.status == lifecycle.PENDING and not proposal.evidence_count:
            session.delete(proposal)


def _propose(now: Snapshot, session: Session, learning: Learning, edit: _Edit) -> str:
    proposal = about_learning(now, learning, RETIRE)
    proposal.rationale = f"Its line was removed from {learning.adopted_from}. Reject this to keep the rule in force."
    if edit.successor:
        with suppress(HubError):  # no note can hold the new words, so the old one can only go
            proposal = _update(now, learning, edit.successor)
    proposal.rank = _RANK
    enter(now, session, proposal, edit.origin(learning))
    session.flush()
    return proposal.id


def _update(now: Snapshot, learning: Learning, rule: WrittenRule) -> Proposal:
    proposal = about_learning(now, learning, UPDATE)
    take_over(proposal, rule)
    old_text = learning.adopted_text or ""
    reasons = []
    if _has_new_scope(learning, rule):
        reasons.append(_follow_scope(proposal, learning, rule))
    if folded(rule.text) == folded(old_text):
        proposal.summary = learning.summary  # which a person may have reworded
    else:
        reasons.append(_follow_words(proposal, old_text, rule))
    proposal.own_words = proposal.summary
    proposal.rationale = " ".join(reasons)
    return proposal


def _follow_scope(proposal: Proposal, learning: Learning, rule: WrittenRule) -> str:
    """Give the proposal its file's new globs in place of the old ones, and say what changed."""
    old = learning.adopted_paths
    proposal.paths = with_new_globs(proposal.paths, old, rule)
    proposal.check = in_new_scope(learning, rule) or None
    return f"In {rule.file} it now holds for {_in_words(rule.paths)}. It held for {_in_words(old)}."


def _in_words(paths: tuple[str, ...]) -> str:
    return ", ".join(f"`{glob}`" for glob in paths) or "the whole project"


def _follow_words(proposal: Proposal, old: str, rule: WrittenRule) -> str:
    """Replace or drop a check that the new words have outdated, and say what changed."""
    changed = f"Its line was changed by hand. It read: “{shorten(old, 300)}”"
    if not proposal.check:
        return changed
    if not _is_outdated(proposal.check, old, rule.text):
        return changed if _bans_the_same(old, rule.text) else f"{changed} Its check stays, so see that it still fits."
    proposal.check = inferred_check(rule)
    if proposal.check:
        return f"{changed} Its check no longer fits, so it gets one for the new words."
    proposal.enforce = REMIND.name
    return f"{changed} Its check no longer fits, so that goes."


def _is_outdated(check: Clauses, old: str, new: str) -> bool:
    """Return whether the new words lift, limit or change what a check stops, or no longer name it."""
    was_stated, is_stated = written_clauses(old), written_clauses(new)
    if is_stated and was_stated not in ([], is_stated):
        return True
    if (_ALLOWING.search(new) and not _ALLOWING.search(old)) or (has_negation(old) and not has_negation(new)):
        return True
    patterns = " ".join(pattern for clause in check for key in _WHAT_IT_NAMES for pattern in clause.get(key, ()))
    named = _stems(re.sub(r"\\[A-Za-z]", " ", patterns))  # the `b` of a regular expression's `\b` is no word
    lost = _stems(old) - _stems(new)
    return bool(lost & named) or contradicts_rule(check, new)


def _bans_the_same(old: str, new: str) -> bool:
    was_stated = written_clauses(old)
    return bool(was_stated) and was_stated == written_clauses(new)


def _stems(text: str) -> set[str]:
    return content_words(" ".join(_words(text)))
