"""Holds a change to the rules: the working tree, what is staged, or the commits since a base."""

import os
import re
from collections import defaultdict
from collections.abc import Callable
from copy import deepcopy
from typing import NamedTuple

from hub.checks.check import CONTENT, Breach
from hub.checks.levels import stops
from hub.delivery.diffs import repository
from hub.delivery.diffs.meanwhile import Meanwhile
from hub.delivery.diffs.reading import Diff, new_texts, read_diff, with_untracked
from hub.delivery.diffs.repository import TRAILER, Commit
from hub.delivery.diffs.rules import DiffRule, Rules
from hub.delivery.diffs.search import DiffSearch
from hub.home.paths import Home
from hub.knowledge.learning import Learning
from hub.matching.globs import clean_path

THIS_COMMIT = "this commit"


class Violation(NamedTuple):
    learning: Learning
    breach: Breach
    waived_by: str | None = None  # a commit's id, or `THIS_COMMIT`

    @property
    def fails(self) -> bool:
        return stops(self.learning.enforce) and not self.waived_by


class Verdict(NamedTuple):
    violations: list[Violation]
    rules: list[Learning]  # those that ran
    muted: int
    files: int
    warnings: list[str]


def check_working_tree(home: Home, root: str) -> Verdict:
    trial, diffs = _prepare(home, root, lambda: _working_diffs(root))
    return trial.verdict(trial.in_all(diffs), diffs[0])


def check_staged(home: Home, root: str, message: bytes = b"") -> Verdict:
    """Check what the next commit would change. The trailers of its `message` waive rules."""
    trial, diffs = _prepare(home, root, lambda: _staged_diffs(root))
    allowed = trial.named(repository.allowed_by(root, message)) if message else set()
    violations = []
    for violation in trial.in_all(diffs):
        waiver = THIS_COMMIT if violation.learning.id in allowed else None
        violations.append(violation._replace(waived_by=waiver))
    return trial.verdict(violations, diffs[0])


def check_branch(home: Home, root: str, ref: str) -> Verdict:
    """Check what HEAD's commits have changed in all since they left `ref`."""
    base, fork = repository.find_base(root, ref)
    trial, diffs = _prepare(home, root, lambda: [read_diff(root, fork, "HEAD")], base)
    violations = trial.in_all(diffs)
    if violations:
        violations = _with_waivers(trial, violations, repository.commits_since(root, base))
    return trial.verdict(violations, diffs[0])


def _working_diffs(root: str) -> list[Diff]:
    with with_untracked(root) as env:
        return [read_diff(root, parent, env=env) for parent in repository.next_parents(root)]


def _staged_diffs(root: str) -> list[Diff]:
    return [read_diff(root, "--cached", parent) for parent in repository.next_parents(root)]


def _prepare(
    home: Home, root: str, read_diffs: Callable[[], list[Diff]], base: str | None = None
) -> "tuple[_Trial, list[Diff]]":
    """Read the rules and the diffs: side by side, but with no home in turn, since a thread rules out workers."""
    if not os.path.isdir(home.root):
        return _Trial(root, Rules(home, root, base)), read_diffs()
    reading = Meanwhile(read_diffs)
    return _Trial(root, Rules(home, root, base)), reading.result()


class _Trial:
    def __init__(self, root: str, rules: Rules) -> None:
        self.root = root
        self._rules = rules
        self._ran = {rule.learning.id: rule.learning for rule in rules.rules}
        self._warnings = list(rules.warnings)

    def in_all(self, diffs: list[Diff], only: set[str] | None = None) -> list[Violation]:
        """Return the violations that each of the diffs has. So a merge answers only for what neither parent had."""
        rules = [rule for rule in self._rules.rules if only is None or rule.learning.id in only]
        violations = self._in_diff(diffs[0], rules)
        for diff in diffs[1:]:
            places = {_place(each) for each in self._in_diff(diff, rules)}
            violations = [each for each in violations if _place(each) in places]
        return violations

    def named(self, trailers: list[str]) -> set[str]:
        """Return the ids of the rules that these trailers name. Other words in them may give a reason."""
        known = {rule_id.lower(): rule_id for rule_id in (*self._ran, *self._rules.muted)}
        ids = set()
        for trailer in trailers:
            words = re.split(r"[\s,;:()]+", trailer.lower())
            found = {known[word] for word in words if word in known}
            if not found:
                self._warnings.append(f"`{TRAILER}: {trailer}` names no rule that ran. It takes a whole id.")
            ids |= found
        return ids

    def verdict(self, violations: list[Violation], diff: Diff) -> Verdict:
        violations.sort(key=lambda each: (each.breach.subject, each.breach.number or 0, each.learning.id))
        warnings = list(dict.fromkeys(self._warnings))
        return Verdict(violations, list(self._ran.values()), len(self._rules.muted), len(diff.entries), warnings)

    def _in_diff(self, diff: Diff, rules: list[DiffRule]) -> list[Violation]:
        search = DiffSearch(diff.files)
        names = {clean_path(path): path for entry in diff.entries for path in (entry.moved_from, entry.path)}
        found: dict[tuple[str, str, int | None], Violation] = {}
        for learning, check in rules:
            for breach in search.breaches(check):
                breach.subject = names[breach.subject]  # as git spells it
                violation = Violation(learning, breach)
                place = _place(violation)
                if place not in found or violation.fails > found[place].fails:  # of two forms, the firmer holds
                    found[place] = violation
        for timeout in search.timeouts:
            slow = f"{timeout.rule}: `{timeout.expression}` ran out of time on {timeout.path}"
            self._warnings.append(f"{slow}, which was let through.")
        return _without_comments(self.root, diff, list(found.values()))


def _place(violation: Violation) -> tuple[str, str, int | None]:
    return violation.learning.id, violation.breach.subject, violation.breach.number


def _without_comments(root: str, diff: Diff, violations: list[Violation]) -> list[Violation]:
    """Drop the lines that stand in a block comment, whose start only the whole file shows."""
    paths = {each.breach.subject for each in violations if _spares_comments(each.breach)}
    if not paths:
        return violations
    from hub.checks.comments import comment_lines

    entries = [entry for entry in diff.entries if entry.path in paths]
    comments = {}
    for entry, text in zip(entries, new_texts(root, diff, entries), strict=True):
        comments[entry.path] = comment_lines(entry.path, text.removeprefix("\ufeff").split("\n"))
    kept = []
    for violation in violations:
        breach = violation.breach
        index = (breach.number or 0) - 1
        if not (_spares_comments(breach) and index in comments[breach.subject]):
            kept.append(violation)
    return kept


def _spares_comments(breach: Breach) -> bool:
    return breach.clause.kind == CONTENT and not breach.clause.comments


class _Origins:
    """Which commits broke one rule in one file."""

    def __init__(self) -> None:
        self.waived: dict[str, str] = {}  # a commit by the line that it added, which is "" for a file clause
        self.others: set[str] = set()  # the lines from commits with no waiver

    def add(self, breach: Breach, waiver: str | None) -> None:
        if waiver:
            self.waived[breach.line.strip()] = waiver
        else:
            self.others.add(breach.line.strip())

    def waiver_of(self, breach: Breach) -> str | None:
        line = breach.line.strip()
        if line in self.others:
            return None
        if line in self.waived or self.others:
            return self.waived.get(line)
        return next(iter(self.waived.values()), None)  # a later commit reworded the line that was allowed


def _with_waivers(trial: _Trial, violations: list[Violation], commits: list[Commit]) -> list[Violation]:
    """Mark the violations that came only from commits whose trailers allow them."""
    allowed = {commit.id: trial.named(commit.allowed) for commit in commits}
    waivable = {each.learning.id for each in violations} & set().union(*allowed.values())
    if not waivable:
        return violations
    origins: defaultdict[str, defaultdict[str, _Origins]] = defaultdict(lambda: defaultdict(_Origins))  # by file, rule
    for commit in commits:
        parents = commit.parents or [repository.empty_tree(trial.root)]
        diffs = [read_diff(trial.root, parent, commit.id) for parent in parents]
        for entry in diffs[0].entries:
            if entry.moved_from in origins:
                origins[entry.path] = deepcopy(origins[entry.moved_from])
        for learning, breach, _ in trial.in_all(diffs, waivable):
            waiver = commit.id if learning.id in allowed[commit.id] else None
            origins[breach.subject][learning.id].add(breach, waiver)
    marked = []
    for learning, breach, _ in violations:
        marked.append(Violation(learning, breach, origins[breach.subject][learning.id].waiver_of(breach)))
    return marked
