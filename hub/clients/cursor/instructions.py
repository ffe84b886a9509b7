"""The instruction files that Cursor loads, by the source of its SDK.

A setting decides whether it reads CLAUDE.md, and its server which rule files come with a call. So neither counts.
"""

from __future__ import annotations

from hub.clients.instructions import Launch, Texts, first_of
from hub.clients.registry import SHARED_INSTRUCTIONS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hub.matching.effects import CallEffects

MOST_BYTES = 100 * 1024


def own_files(root: str) -> list[str]:
    return []  # it reads AGENTS.md beside any other


def loaded_at_start(launch: Launch) -> Texts:
    if launch.subagent is not None:
        return {}
    return first_of(launch.folder, (SHARED_INSTRUCTIONS,), limit=MOST_BYTES)


def loaded_with(launch: Launch, call: CallEffects, rule_files: list[str]) -> Texts:
    return {}
