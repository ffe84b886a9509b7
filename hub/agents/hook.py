"""Answers one hook call. It reads the delivery table and leaves all upkeep to a detached process."""

from __future__ import annotations

import os

from hub.agents.gate import decision_in
from hub.agents.hook_protocol import (
    BEFORE_TOOL,
    COMPACTING,
    PROMPT,
    START,
    TURN_END,
    HookEvent,
    context_reply,
    notice_reply,
    stop_reply,
)
from hub.clients.calls import read_call
from hub.delivery import block
from hub.delivery.announcements import due_announcement
from hub.delivery.choice import call_matches, choose, guards_of, log_rules
from hub.delivery.log import note_call, note_failure, record, spool_is_full
from hub.delivery.lookup import DeliveryRule, Table, TableError, read_table, spare_file
from hub.delivery.sessions import SessionMemory
from hub.home.paths import Home
from hub.home.projects import Place, locate
from hub.matching.effects import CallEffects

PROBE_SESSION = "chain-doctor"
_GEMINI_MEMORY_SECONDS = 30 * 60  # it compacts without a word, so what it was shown may be gone
# As the clients name them, each with the argument that holds the lesson.
_CAPTURING_TOOLS = {
    "mcp__chain__capture": "summary",
    "mcp_chain_capture": "summary",
    "mcp__chain__learning_mark_issue": "issue",
    "mcp_chain_learning_mark_issue": "issue",
}

Reply = dict[str, object]


def answer(home: Home, event: HookEvent) -> Reply:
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
    if event.moment == TURN_END:
        return _announcement(home, place, event)
    if event.moment == BEFORE_TOOL and event.tool in _CAPTURING_TOOLS:
        _note_caller(home, event)
    return _serve(home, place, event, call)


def _serve(home: Home, place: Place, event: HookEvent, call: CallEffects) -> Reply:
    """From the table, or as well as can be done without it."""
    is_served, damaged = False, False
    try:
        if table := read_table(home, place):
            with table:
                reply = _deliver(home, place, table, event, call)
            is_served = True
            return reply
    except TableError as error:
        note_failure(home, f"{event.client} {event.name}, reading the cache", error)
        damaged = "locked" not in str(error)
    finally:
        if event.moment in (START, PROMPT) or not is_served or spool_is_full(home):
            _start_upkeep(home, place, event, mend=damaged)
    if event.moment == BEFORE_TOOL and (spare := read_table(home, place, spare_file(home))):
        with spare:
            if denial := _guard_reply(spare, event, call):
                return denial
    return _deliver(home, place, None, event, call)


def _deliver(home: Home, place: Place, table: Table | None, event: HookEvent, call: CallEffects) -> Reply:
    lifetime = _GEMINI_MEMORY_SECONDS if event.client == "gemini" else None
    session = SessionMemory(home, event.session, agent=event.agent, client=event.client, lifetime=lifetime)
    if event.moment == COMPACTING:
        with session:
            session.begin(afresh=True)
        return {}
    if event.moment == START:
        return _on_start(home, place, table, event, session)
    if table and event.moment == BEFORE_TOOL and (denial := _guard_reply(table, event, call)):
        return denial
    if event.moment == PROMPT:
        reply = _on_prompt(home, table, event, session)
    else:
        reply = _on_tool(table, event, session, call) if table else {}
    return reply | _announcement(home, place, event)


def _on_start(home: Home, place: Place, table: Table | None, event: HookEvent, session: SessionMemory) -> Reply:
    from hub.delivery.notices import due_notice

    with session:
        session.begin(afresh=event.context_was_cleared)
        rules, instruction = _opening(home, table, event, session)
    # Even with nothing to say: the record tells "not delivered" from "no hook saw that session".
    project_id = place.project.id if place.project else None
    record(home, "started", [], session=event.session, client=event.client, project_id=project_id)
    lessons = _delivered(table, session, rules) if table else ""
    notice = "" if event.is_subagent else due_notice(home, place)
    return context_reply(event, lessons, instruction) | notice_reply(event, notice)


def _on_prompt(home: Home, table: Table | None, event: HookEvent, session: SessionMemory) -> Reply:
    if table is None:
        with session:
            _, instruction = _opening(home, None, event, session)
        return context_reply(event, instruction)
    from hub.delivery.prompts import prompt_matches

    matches, related = prompt_matches(table, event.prompt, event.cwd)
    with session:
        # Gemini's opening, a lesson approved since the start, or all of them if the table was missing then.
        opening, instruction = _opening(home, table, event, session)
        room = block.MOST_BYTES - block.size_of(opening) - block.size(instruction)
        rules = choose(table, session, matches, related, room=room)
    return context_reply(event, _delivered(table, session, opening + rules), instruction)


def _opening(
    home: Home, table: Table | None, event: HookEvent, session: SessionMemory
) -> tuple[list[DeliveryRule], str]:
    """The opening lessons and the instruction to capture, less what the session has had."""
    from hub.delivery.asking import due_instruction
    from hub.delivery.start import start_rules

    if not (session.started and event.takes_context):
        return [], ""
    rules = start_rules(table, session) if table else []
    if event.is_subagent:  # it never hears the user
        return rules, ""
    return rules, due_instruction(home, session, room=block.MOST_BYTES - block.size_of(rules))


def _on_tool(table: Table, event: HookEvent, session: SessionMemory, call: CallEffects) -> Reply:
    if not event.takes_context or not (matches := call_matches(table, call)):
        return {}
    with session:
        rules = choose(table, session, matches)
    return context_reply(event, _delivered(table, session, rules))


def _note_caller(home: Home, event: HookEvent) -> None:
    from hub.delivery.callers import note_caller

    text = event.arguments.get(_CAPTURING_TOOLS[event.tool])
    if isinstance(text, str):
        note_caller(home, event.client, event.session, text)


def _announcement(home: Home, place: Place, event: HookEvent) -> Reply:
    if event.is_subagent:
        return {}
    return notice_reply(event, due_announcement(home, client=event.client, session=event.session, place=place))


def _guard_reply(table: Table, event: HookEvent, call: CallEffects) -> Reply:
    if not (guards := guards_of(table, call)):
        return {}
    reason = block.denial(guards)
    log_rules(table, SessionMemory(table.home, event.session, client=event.client), "blocked", guards, reason)
    return stop_reply(event, "deny", reason)


def _delivered(table: Table, session: SessionMemory, rules: list[DeliveryRule]) -> str:
    text = block.block(map(block.rule_line, rules))
    if rules:
        log_rules(table, session, "delivered", rules, text)
    return text


def _gate_reply(event: HookEvent, decision: str) -> Reply:
    reason = f"{block.MARKER} {decision} is the user's decision, not an agent's."
    if event.can_ask:
        return stop_reply(event, "ask", f"{reason} Allow it only if you asked for it.")
    advice = "Ask the user to do it in their own terminal, or in `chain review`. To suggest a change, capture it."
    return stop_reply(event, "deny", f"{reason} {advice}")


def _start_upkeep(home: Home, place: Place, event: HookEvent, *, mend: bool) -> None:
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
