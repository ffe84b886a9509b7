"""Whether the agents that work in a repository would really read its instruction file."""

import os

from hub.clients.instructions import read_text, with_imports
from hub.clients.registry import CLIENTS, SHARED_INSTRUCTIONS, Client, instruction_names
from hub.errors import Refused
from hub.home.in_place import is_same_file
from hub.knowledge import bullets
from hub.knowledge.generated import generated_notice
from hub.pipeline.destinations.route import Route
from hub.pipeline.proposals.snapshot import Snapshot


def is_generated(now: Snapshot, where: Route) -> bool:
    """Whether another tool writes the file that the line would go to."""
    try:
        text = now.text(where.line_file) if where.line_file else None
    except Refused:  # planning says why
        return False
    return generated_notice(text or "") is not None


def unread_warnings(checkout: str, agents_file: str, size: int) -> list[str]:
    """Say why a rule in that file, which would be `size` bytes long, would not reach a client, and what to do."""
    if bullets.in_mid_merge(read_text(checkout, agents_file)):
        return [f"{agents_file} is in the middle of a merge. Run `chain rebuild`."]
    target = os.path.realpath(os.path.join(checkout, agents_file))
    warnings = [_not_imported(client, checkout, agents_file, target) for client in CLIENTS.values()]
    usual_files = [os.path.join(checkout, name) for name in instruction_names()]
    if not any(warnings) and not _is_loaded(target, usual_files):
        return [f"No client loads {agents_file} by itself. Import it in {SHARED_INSTRUCTIONS}, or run `chain setup`."]
    if target == os.path.realpath(os.path.join(checkout, SHARED_INSTRUCTIONS)):
        warnings += [_cut_short(client, agents_file, size) for client in CLIENTS.values()]
    return [warning for warning in warnings if warning]


def _is_loaded(target: str, files: list[str]) -> bool:
    return any(is_same_file(target, loaded) for loaded in with_imports(files))


def _not_imported(client: Client, checkout: str, agents_file: str, target: str) -> str | None:
    names = client.module("instructions").own_files(checkout)
    present = [name for name in names if os.path.isfile(os.path.join(checkout, name))]
    files = [os.path.join(checkout, name) for name in names]
    if not present or _is_loaded(target, files):
        return None
    line = os.path.relpath(agents_file, os.path.dirname(present[0]) or os.curdir)
    return f"{client.title} reads {present[0]}, which does not import {agents_file}. Add the line `@{line}` to it."


def _cut_short(client: Client, agents_file: str, size: int) -> str | None:
    limit = client.module("instructions").MOST_BYTES
    if limit is None or size <= limit:
        return None
    return (
        f"{client.title} reads only the first {limit:,} bytes of {agents_file}, which has {size:,}. "
        "Shorten the file, or scope the rule to paths or commands so that hooks deliver it."
    )
