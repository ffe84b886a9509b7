"""Warnings about a rule that is bound for a repository, and about a rule's check."""

import os

from hub.checks.check import COMMAND
from hub.checks.levels import stops
from hub.checks.scoping import is_on_any_file
from hub.inbox.suggested_check import holds_secret
from hub.judge.check_inference import contradicts_rule
from hub.knowledge.learning import Learning
from hub.pipeline.assess.relations import Related
from hub.pipeline.destinations.ignoring import ignored_warnings
from hub.pipeline.destinations.readers import unread_warnings
from hub.pipeline.destinations.route import Route
from hub.pipeline.proposals.records import scope_of
from hub.pipeline.proposals.snapshot import Snapshot
from hub.pipeline.review.check_fit import patterns_in
from hub.pipeline.write.write_plan import WritePlan
from hub.store.tables import Proposal


def unread_file(plan: WritePlan, where: Route) -> list[str]:
    """Warn if an agent would not read the file that the plan adds a line to."""
    if not (where.checkout and where.line_in and where.line_file in plan.after):
        return []
    text = plan.text(where.line_file) or ""
    return unread_warnings(where.checkout, where.line_in, len(text.encode()))


def ignored_by_git(now: Snapshot, where: Route) -> list[str]:
    """Warn if the rule could not be committed. Git is asked once for all the proposals of a checkout."""
    if not where.checkout or where.blocked:
        return []
    key = (where.checkout, where.line_in)
    if key not in now.ignored:
        now.ignored[key] = ignored_warnings(*key)
    return now.ignored[key]


def local_path(proposal: Proposal, where: Route) -> list[str]:
    """Warn if the rule names a path that other clones lack."""
    if not where.checkout:
        return []
    texts = [proposal.summary, *patterns_in(proposal.check or [])]
    for patterns in scope_of(proposal).lists().values():
        texts += patterns
    words = " ".join(texts)
    if where.checkout in words or os.path.expanduser("~") + os.sep in words:
        return ["It names a path on this machine, which other clones lack. Give it from the repository's root."]
    return []


def about_check(proposal: Proposal, replaced: Learning | None) -> list[str]:
    """Warn of a check that opposes its rule, holds a secret or exceeds its scope, and of lost clauses."""
    found = []
    if proposal.check and contradicts_rule(proposal.check, proposal.summary):
        found.append("Its check seems to stop what the rule asks for. Change the check, or remove it.")
    if proposal.check and holds_secret(proposal.check):
        found.append("Its check seems to hold a secret, which the note would show. Match its form instead.")
    if proposal.paths and any(map(is_on_any_file, proposal.check or proposal.suggested_check or ())):
        found.append(f"The rule is for {', '.join(proposal.paths)}, but its check holds for any file.")
    if replaced and replaced.check_problems:
        found.append(f"A clause of {replaced.id} cannot be read, and is not carried over. {replaced.check_problems[0]}")
    return found


def about_adopted(proposal: Proposal, replaced: Learning | None) -> list[str]:
    """Warn where an adopted rule would part ways with the file that holds it."""
    found = []
    if replaced and replaced.adopted_from and replaced.summary != proposal.summary:
        is_following = proposal.adopts.get("text", replaced.adopted_text) != replaced.adopted_text
        if not is_following:
            found.append(f"The old words stay in {replaced.adopted_from}, where agents read them. Change them there.")
    kinds = {clause["kind"] for clause in proposal.check or proposal.suggested_check or ()}
    if proposal.adopts and proposal.paths and COMMAND in kinds:
        found.append(f"The rule is for {', '.join(proposal.paths)}, but a command is stopped in the whole project.")
    return found


def staying_lines(related: list[Related]) -> list[str]:
    """Warn that replacing an adopted rule does not take its line away."""
    adopted = [rule for rule in related if rule.kind == "learning" and rule.line and rule.relation == "conflict"]
    return [f"Replacing {rule.id} leaves its line in {rule.file}. Change line {rule.line} by hand." for rule in adopted]


def lifted_guard(proposal: Proposal, subject: Learning | None) -> list[str]:
    """Warn if a check, or a suggested one, would take the place of a guard on the scope's commands."""
    if proposal.check:
        is_guard = subject is not None and stops(subject.enforce) and not subject.check
    else:
        is_guard = bool(proposal.suggested_check) and stops(proposal.enforce)
    if is_guard and proposal.commands:
        return ["It stops the commands of its scope now. With a check, it stops only what the check names."]
    return []
