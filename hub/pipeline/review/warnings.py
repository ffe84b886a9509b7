"""Warnings about a rule that is bound for a repository."""

import os

from hub.pipeline.destinations.readers import unread_warnings
from hub.pipeline.destinations.route import Route
from hub.pipeline.write.plan import WritePlan
from hub.store.tables import Proposal


def unread_file(plan: WritePlan, where: Route) -> list[str]:
    """Warn if an agent would not read the file that the plan adds a line to."""
    if not (where.checkout and where.line_in and where.line_file in plan.after):
        return []
    text = plan.text(where.line_file) or ""
    return unread_warnings(where.checkout, where.line_in, len(text.encode()))


def local_path(proposal: Proposal, where: Route) -> list[str]:
    """Warn if the rule names a path that other clones lack."""
    if not where.checkout:
        return []
    words = " ".join([proposal.summary, *proposal.paths, *proposal.commands])
    if where.checkout in words or os.path.expanduser("~") + os.sep in words:
        return ["It names a path on this machine, which other clones lack. Give it from the repository's root."]
    return []
