"""How firmly and how widely a rule holds, and what a later version of its note has lost of that."""

import json
import os
from typing import NamedTuple

from hub.checks.levels import LEVELS
from hub.knowledge.learning import Learning

_MOST_NAMED = 3


class Hold(NamedTuple):
    id: str
    summary: str
    project_id: str
    level: str
    reach: list[str]  # what brings it to an agent: each pattern and clause, in words for the user
    limits: list[str]  # what keeps it from one
    branch: str = ""  # the side branch on which it came by git; other branches need not have it


def hold_of(learning: Learning) -> Hold:
    reach = []
    limits = []
    for kind, patterns in learning.applies_to.lists().items():
        for pattern in patterns:
            if kind == "paths" and pattern.startswith("!"):
                limits.append(f"the exclusion `{pattern}`")
            else:
                reach.append(f"`{pattern}` in `applies_to.{kind}`")
    if learning.applies_to:
        limits.append("an `applies_to`")
    if learning.asset:
        reach.append(f"`asset: {learning.asset}`")
    reach += [f"the clause {json.dumps(clause, ensure_ascii=False, sort_keys=True)}" for clause in learning.check]
    return Hold(learning.id, learning.summary, learning.project_id or "", learning.enforce, reach, limits)


def is_wordless(learning: Learning) -> bool:
    """Return whether the note gives no rule, so that its file's name stands in for one."""
    return learning.summary == os.path.splitext(os.path.basename(learning.file))[0]


def loss(before: Hold, learning: Learning) -> str:
    """Say how an active note holds less than it did; nothing if it holds as much or more."""
    if is_wordless(learning) and learning.summary != before.summary:
        return "is empty, or has lost its front matter"
    after = hold_of(learning)
    if _firmness(after.level) < _firmness(before.level):
        return f"now gives `enforce: {after.level}`, not `{before.level}`"
    if lost := [item for item in before.reach if item not in after.reach]:
        return f"no longer has {', '.join(lost[:_MOST_NAMED])}"
    if added := [item for item in after.limits if item not in before.limits]:
        return f"now has {', '.join(added[:_MOST_NAMED])}, and applies to less"
    return ""


def _firmness(name: str) -> int:
    level = LEVELS.get(name)
    return level.stops + level.stops_again if level else 0
