"""What would be pushed here, for agents and runners that have no hooks."""

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from hub.delivery import block as text
from hub.delivery import triggers
from hub.delivery.check_lookup import guards_of
from hub.delivery.choice import call_matches, choose, log_rules, rules_elsewhere, scored
from hub.delivery.lookup import DeliveryRule, Table
from hub.delivery.prompts import prompt_matches
from hub.delivery.sessions import SessionMemory
from hub.delivery.stale_marks import follow_git
from hub.delivery.start import start_rules
from hub.delivery.table import current_table
from hub.home.paths import Home
from hub.home.progress import Progress, silently
from hub.home.projects import Place
from hub.knowledge.index import Index
from hub.matching.effects import absolute, shell_call


def recall(
    home: Home,
    place: Place,
    *,
    prompt: str = "",
    paths: Sequence[str] = (),
    command: str = "",
    tags: Sequence[str] = (),
    start: bool = False,
    session: str | None = None,
    client: str = "",
    cwd: str | None = None,
    progress: Progress = silently,
) -> list[dict[str, Any]]:
    """Return learning rows, best first; `guard` is true in those that forbid the command.

    `start` adds the lessons that open a session. With a `session`, each is given once and logged as delivered.
    Paths are relative to `cwd`, by default the checkout's root.
    """
    cwd = cwd or (place.checkout.root if place.checkout else os.sep)
    call = shell_call(command or "", cwd)
    call.viewed += [absolute(path, cwd) for path in paths or ()]
    with current_table(home, place, vectors=bool(prompt), progress=progress) as (index, table):
        follow_git(index)
        matches = call_matches(table, call) | scored(triggers.tag_matches(table, tags or ()))
        guards = guards_of(table, call)
        related = rules_elsewhere(table, call)
        if prompt:
            matches, about_prompt = prompt_matches(table, prompt, cwd, matches)
            related += about_prompt

        def pick(memory: SessionMemory) -> list[DeliveryRule]:
            with memory:
                memory.add([rule.key for rule in guards], capped=False)
                opening = start_rules(table, memory) if start else []
                return [*guards, *opening, *choose(table, memory, matches, related, call=call)]

        memory = SessionMemory(home, session, client=client)
        try:
            rules = pick(memory)
        except OSError:  # a sandbox that cannot write to the home: better a repeat than nothing
            rules = pick(SessionMemory(home, None))
        rows = _rows(index, rules, guards)
        _log(table, memory, list(rows), block(rows.values()))
    return list(rows.values())


def block(rows: Iterable[Mapping[str, Any]]) -> str:
    """Return the rows as text to put before a prompt; empty for none."""
    return text.block(
        text.line(row["ref"], row["summary"], stale=row["status"] == "stale", guard=row.get("guard", False))
        for row in rows
    )


def _rows(index: Index, rules: list[DeliveryRule], guards: list[DeliveryRule]) -> dict[DeliveryRule, dict[str, Any]]:
    """Return the row of each rule whose note is still in the index."""
    learnings = index.numbered([rule.number for rule in rules])
    rules = [rule for rule in rules if rule.number in learnings]
    rows = index.rows([learnings[rule.number] for rule in rules])
    return {rule: row | {"guard": rule in guards} for rule, row in zip(rules, rows, strict=True)}


def _log(table: Table, session: SessionMemory, rules: list[DeliveryRule], given: str) -> None:
    # Without a session or a client, it is a person looking at what would happen.
    if rules and (session.id or session.client):
        log_rules(table, session, "delivered", rules, given)
