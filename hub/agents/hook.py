"""Answers one hook call. It reads the delivery table and leaves all upkeep to a detached process."""

from __future__ import annotations

import os

from hub.agents.gate import decision_in
from hub.agents.hook_protocol import BEFORE_TOOL, COMPACTING, PROMPT, START, Event, context_reply, stop_reply
from hub.delivery import block
from hub.delivery.calls import ToolCall, read_call
from hub.delivery.choice import call_matches, choose, guards_of, log_rules
from hub.delivery.log import note_call, note_failure, record, spool_is_full
from hub.delivery.lookup import Rule, Table, TableError, read_table, spare_file
from hub.delivery.sessions import Session
from hub.home.paths import Home
from hub.home.projects import Place, locate

PROBE_SESSION = "chain-doctor"
_GEMINI_MEMORY_SECONDS = 30 * 60  # it compacts without a word, so what it was shown may be gone

Reply = dict[str, object]


def answer(home: Home, event: Event) -> Reply:
    """Empty for "no opinion"."""
    if _is_drafting(event.cwd):
        return {}
    call = read_call(event.tool, event.arguments, event.cwd)
    has_home = os.path.isdir(home.root) and event.session != PROBE_SESSION
    if has_home:
        try:
            note_call(home, event.client)
        except OSError:
            pass  # guards hold in a read-only home too
    if event.moment == BEFORE_TOOL and (decision := decision_in(call, home)):
        return _gate_reply(event, decision)
    if not has_home or event.moment is None:
        return {}
    place = locate(home, event.cwd)
    reply, is_served, damaged = {}, False, False
    try:
        if table := read_table(home, place):
            with table:
                reply, is_served = _deliver(home, place, table, event, call), True
        else:
            reply = _deliver(home, place, None, event, call)
    except TableError as error:
        note_failure(home, f"{event.client} {event.name}, reading the cache", error)
        damaged = "locked" not in str(error)
    finally:
        if event.moment in (START, PROMPT) or not is_served or spool_is_full(home):
            _start_upkeep(home, place, event, mend=damaged)
    if not is_served and event.moment == BEFORE_TOOL and (spare := read_table(home, place, spare_file(home))):
        with spare:
            return _guard_reply(spare, event, call)
    return reply


def _deliver(home: Home, place: Place, table: Table | None, event: Event, call: ToolCall) -> Reply:
    lifetime = _GEMINI_MEMORY_SECONDS if event.client == "gemini" else None
    session = Session(home, event.session, agent=event.agent, client=event.client, lifetime=lifetime)
    if event.moment == COMPACTING:
        with session:
            session.begin(afresh=True)
        return {}
    if event.moment == START:
        return _on_start(home, place, table, event, session)
    if table is None:
        return {}
    return _on_prompt(table, event, session) if event.moment == PROMPT else _on_tool(table, event, session, call)


def _on_start(home: Home, place: Place, table: Table | None, event: Event, session: Session) -> Reply:
    from hub.delivery.notices import due_notice
    from hub.delivery.start import start_rules

    notice = "" if event.name == "SubagentStart" else due_notice(home, place)
    with session:
        session.begin(afresh=event.context_was_cleared)
        rules = start_rules(table, session) if table and event.takes_context else []
    # Even with nothing to say: the record tells "not delivered" from "no hook saw that session".
    project_id = place.project.id if place.project else None
    record(home, "started", [], session=event.session, client=event.client, project_id=project_id)
    return context_reply(event, _delivered(table, session, rules) if table else "", notice)


def _on_prompt(table: Table, event: Event, session: Session) -> Reply:
    from hub.delivery.prompts import prompt_matches
    from hub.delivery.start import start_rules

    matches, related = prompt_matches(table, event.prompt, event.cwd)
    with session:
        # Gemini's opening, a lesson approved since the start, or all of them if the table was missing then.
        opening = start_rules(table, session) if session.started else []
        rules = choose(table, session, matches, related, room=block.MOST_BYTES - block.size_of(opening))
    return context_reply(event, _delivered(table, session, opening + rules))


def _on_tool(table: Table, event: Event, session: Session, call: ToolCall) -> Reply:
    if event.moment == BEFORE_TOOL and (denial := _guard_reply(table, event, call)):
        return denial
    if not event.takes_context or not (matches := call_matches(table, call)):
        return {}
    with session:
        rules = choose(table, session, matches)
    return context_reply(event, _delivered(table, session, rules))


def _guard_reply(table: Table, event: Event, call: ToolCall) -> Reply:
    if not (guards := guards_of(table, call)):
        return {}
    reason = block.denial(guards)
    log_rules(table, Session(table.home, event.session, client=event.client), "blocked", guards, reason)
    return stop_reply(event, "deny", reason)


def _delivered(table: Table, session: Session, rules: list[Rule]) -> str:
    text = block.block(map(block.rule_line, rules))
    if rules:
        log_rules(table, session, "delivered", rules, text)
    return text


def _gate_reply(event: Event, decision: str) -> Reply:
    reason = f"{block.MARKER} {decision} is the user's decision, not an agent's."
    if event.can_ask:
        return stop_reply(event, "ask", f"{reason} Allow it only if you asked for it.")
    advice = "Ask the user to do it in their own terminal, or in `chain review`. To suggest a change, capture it."
    return stop_reply(event, "deny", f"{reason} {advice}")


def _start_upkeep(home: Home, place: Place, event: Event, *, mend: bool) -> None:
    from hub.delivery.background import start_refresh, start_sync

    try:
        start_refresh(home, place.checkout.root if place.checkout else home.root, mend=mend)
        if event.name in ("SessionStart", "session_start"):
            start_sync(home)
    except OSError as error:
        note_failure(home, "starting a refresh", error)


def _is_drafting(cwd: str) -> bool:
    """A model that Chain itself has started runs in such a folder, whatever became of its environment."""
    return any(name.startswith("chain-drafting-") for name in cwd.split(os.sep)[-2:])
