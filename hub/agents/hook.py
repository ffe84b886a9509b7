"""Answers one hook call. It reads the delivery table and leaves all upkeep to a detached process."""

from __future__ import annotations

import os

from hub.agents.gate import decision_in
from hub.clients.calls import ACTING_TOOLS, LOOKING_TOOLS, read_call, seems_to_act
from hub.clients.hooks import BEFORE_TOOL, COMPACTING, FINISH, PROBE_SESSION, PROMPT, START, HookEvent, Reply
from hub.clients.registry import DRAFTING_PREFIX
from hub.delivery import block
from hub.delivery.announcements import due_announcement
from hub.delivery.choice import any_left, call_matches, choose, log_rules, rules_elsewhere
from hub.delivery.guards import Caller, Guards, Verdict, begin_turn
from hub.delivery.loaded import Loaded
from hub.delivery.log import note_call, note_failure, record, spool_is_full
from hub.delivery.lookup import DeliveryRule, Table, TableError, read_table
from hub.delivery.sessions import SessionMemory
from hub.home.paths import Home
from hub.home.projects import Place, locate
from hub.matching.effects import CallEffects

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hub.delivery.choice import Scored, Scores

# Each with the argument that holds the lesson.
_CAPTURING_TOOLS = {"capture": "summary", "learning_mark_issue": "issue"}
_OPENED = "the opening"  # among the session's learnings, so that compaction takes it away with them


def answer(home: Home, event: HookEvent) -> Reply:
    """Return the reply for the client, which is empty when Chain has nothing to say."""
    if _is_drafting(event.cwd):
        return {}
    call = read_call(event.tool, event.arguments, event.cwd)
    has_home = os.path.isdir(home.root) and event.session != PROBE_SESSION
    if has_home:
        _note_call(home, event)
        _note_if_unknown(home, event, call)
    decision = decision_in(call, home) if event.moment == BEFORE_TOOL else None
    if decision:
        return _gate_reply(event, decision)
    if event.moment is None:
        return {}
    if not has_home:
        return _without_home(home, event)
    _note_in_session(home, event)
    return _serve(home, locate(home, event.cwd), event, call)


def answer_after_crash(home: Home, event: HookEvent, error: Exception) -> Reply:
    """Record that the agent went on without its rules, and say so now if the user can be told at this moment."""
    from hub.delivery.in_force.crashes import HOOK, note_crash
    from hub.delivery.in_force.telling import tell_once

    if not os.path.isdir(home.root):
        return {}
    lapse = note_crash(home, HOOK, error)
    return _notice(event, tell_once(home, event.session, [lapse])) if _reaches_user(event) else {}


def _without_home(home: Home, event: HookEvent) -> Reply:
    if not _reaches_user(event):
        return {}
    from hub.delivery.in_force.telling import missing_home_notice

    return _notice(event, missing_home_notice(home, event.session))


def _reaches_user(event: HookEvent) -> bool:
    """Return whether this is a moment for news: the start or a prompt, or the finish where those show none."""
    moments = (FINISH,) if PROMPT in event.mute_moments else (START, PROMPT)
    return event.moment in moments and event.shows_notices and not event.is_subagent and event.session != PROBE_SESSION


def _note_in_session(home: Home, event: HookEvent) -> None:
    """Record what later calls need to know, whether or not the table can be read."""
    if event.moment == PROMPT and not event.is_subagent and not _is_own_prompt(event):
        begin_turn(home, event.session)
    if event.moment == BEFORE_TOOL and event.chain_tool in _CAPTURING_TOOLS:
        _note_caller(home, event)


def _serve(home: Home, place: Place, event: HookEvent, call: CallEffects) -> Reply:
    """Answer from the delivery table, or as well as can be done without it."""
    is_served = False
    damaged = False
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
    return _deliver(home, place, None, event, call)


def _deliver(home: Home, place: Place, table: Table | None, event: HookEvent, call: CallEffects) -> Reply:
    session = SessionMemory(
        home,
        event.session,
        agent=event.agent,
        client=event.client,
        lifetime=event.memory_seconds,
        keeps=event.moment not in event.doubtful_moments,
    )
    if event.moment == COMPACTING:
        with session:
            session.begin(afresh=True)
        return {}
    if event.moment == START:
        return _on_start(home, place, table, event, session)
    if event.moment == PROMPT:
        return _on_prompt(home, place, table, event, session)
    verdict = _verdict(home, place, table, event, call)
    if event.moment == FINISH:
        return _on_finish(home, place, table, event, verdict)
    if verdict.refusal:
        return event.stop_reply("deny", verdict.refusal)
    opening = _late_opening(home, table, event, session) if event.opens_late and event.takes_context else ""
    lessons = _tool_lessons(table, event, session, call, verdict, block.size(opening)) if table else ""
    return _context(event, verdict.reminder, opening, lessons) | _notice(event, _announcement(home, place, event))


def _verdict(home: Home, place: Place, table: Table | None, event: HookEvent, call: CallEffects) -> Verdict:
    """Ask the rules' checks about a call or a finish. Without a table, they hold from their spare copy."""
    caller = Caller(
        event.session,
        event.client,
        agent=event.agent,
        call_id=event.call_id,
        batch=event.batch,
        reading_seconds=event.reading_seconds,
        takes_context=event.takes_context,
        can_hold=event.can_hold,
    )
    guards = Guards(home, place, table, caller)
    if event.moment == BEFORE_TOOL:
        return guards.before_call(call)
    if event.moment == FINISH:
        return guards.at_finish(again=event.was_held)
    return guards.after_call(call, event.outcome)


def _on_finish(home: Home, place: Place, table: Table | None, event: HookEvent, verdict: Verdict) -> Reply:
    reply = event.hold_reply(verdict.refusal) if verdict.refusal else {}
    announcement = _announcement(home, place, event)
    news = [] if announcement else _news(home, place, table, event)  # else it would say twice that a rule waits
    # Only a refusal reaches the model now, so a reminder goes to the user.
    return reply | _notice(event, verdict.reminder, announcement, *news)


def _on_start(home: Home, place: Place, table: Table | None, event: HookEvent, session: SessionMemory) -> Reply:
    with session:
        session.begin(afresh=event.context_was_cleared)
        rules, instruction = _opening(home, table, event, session)
    # Even with nothing to say: the record tells "not delivered" from "no hook saw that session".
    project_id = place.project.id if place.project else None
    record(home, "started", [], session=event.session, client=event.client, project_id=project_id)
    lessons = _delivered(table, session, rules) if table else ""
    return _context(event, lessons, instruction) | _notice(event, *_news(home, place, table, event))


def _on_prompt(home: Home, place: Place, table: Table | None, event: HookEvent, session: SessionMemory) -> Reply:
    if event.starts_beside_prompt and not event.is_subagent:
        with session:
            if not session.started:
                session.begin(afresh=False)
    reply = _prompt_context(home, table, event, session)
    if not _reaches_user(event):
        return reply
    return reply | _notice(event, *_changes(home, place, table, event), _announcement(home, place, event))


def _news(home: Home, place: Place, table: Table | None, event: HookEvent) -> list[str]:
    """Return what waits for the user, and what has changed, if they can be told now."""
    if not _reaches_user(event):
        return []
    from hub.delivery.notices import due_notice

    return [due_notice(home, place), *_changes(home, place, table, event)]


def _changes(home: Home, place: Place, table: Table | None, event: HookEvent) -> list[str]:
    """Return the news of rules that have begun or ceased to hold without the user's deciding so."""
    from hub.delivery.check_notices import due_check_notices
    from hub.delivery.in_force.telling import due_lapse_notice

    ruling = table.place if table else place
    return [due_check_notices(home, place, table), due_lapse_notice(home, ruling, event.session)]


def _prompt_context(home: Home, table: Table | None, event: HookEvent, session: SessionMemory) -> Reply:
    if table is None:
        with session:
            _, instruction = _opening(home, None, event, session)
        return _context(event, instruction)
    matches, related = _prompt_matches(table, event, session)
    with session:
        # An opening that the client drops at the start, a lesson approved since, or all if the table was missing.
        opening, instruction = _opening(home, table, event, session)
        room = block.MOST_BYTES - block.size_of(opening) - block.size(instruction)
        rules = choose(table, session, matches, related, room=room, loaded=Loaded(table, session, event))
    return _context(event, _delivered(table, session, opening + rules), instruction)


def _prompt_matches(table: Table, event: HookEvent, session: SessionMemory) -> tuple[Scores, Scored]:
    """Return what the prompt sets off. It is not read if no rule could come of it, which spares loading the model."""
    if _is_own_prompt(event):
        return {}, []
    with session:
        if not any_left(table, session, Loaded(table, session, event)):
            return {}, []
    from hub.delivery.prompts import prompt_matches
    from hub.knowledge import lean_imports

    lean_imports.is_allowed = True
    return prompt_matches(table, event.prompt, event.cwd)


def _opening(
    home: Home, table: Table | None, event: HookEvent, session: SessionMemory
) -> tuple[list[DeliveryRule], str]:
    """Return the opening lessons and the instruction to capture, less what the session has had."""
    from hub.delivery.asking import due_instruction
    from hub.delivery.start import start_rules

    if not (session.started and event.takes_context):
        return [], ""
    rules = start_rules(table, session, Loaded(table, session, event)) if table else []
    if table and event.opens_late:
        session.add([_OPENED], capped=False)
    if event.is_subagent:  # it never hears the user
        return rules, ""
    return rules, due_instruction(home, session, room=block.MOST_BYTES - block.size_of(rules))


def _late_opening(home: Home, table: Table | None, event: HookEvent, session: SessionMemory) -> str:
    """Return the opening with a tool's result, if the client took it at no earlier moment."""
    with session:
        if table is None or not session.started or _OPENED in session.shown:
            return ""
        rules, instruction = _opening(home, table, event, session)
    return "\n\n".join(filter(None, [_delivered(table, session, rules), instruction]))


def _tool_lessons(
    table: Table, event: HookEvent, session: SessionMemory, call: CallEffects, verdict: Verdict, spent: int
) -> str:
    """Return the lessons that concern a call, less those that the verdict has just reminded of."""
    if not event.takes_context:
        return ""
    matches = call_matches(table, call)
    related = rules_elsewhere(table, call)
    if not matches and not related:
        return ""
    with session:
        session.add(verdict.reminded, capped=False)
        room = block.MOST_BYTES - block.size(verdict.reminder) - spent
        loaded = Loaded(table, session, event, call)
        rules = choose(table, session, matches, related, room=room, loaded=loaded, call=call)
    return _delivered(table, session, rules)


def _is_own_prompt(event: HookEvent) -> bool:
    """Return whether a prompt is Chain's refusal of a finish, which a client may send after other hooks' lines."""
    return f"\n{block.MARKER}" in f"\n{event.prompt}"


def _note_call(home: Home, event: HookEvent) -> None:
    try:
        note_call(home, event.client)
    except OSError:
        return  # guards hold in a read-only home too


def _note_if_unknown(home: Home, event: HookEvent, call: CallEffects) -> None:
    """Count an event or a tool that Chain does not know. A call that it knows costs no import and no write."""
    is_event = event.name not in event.moments
    if not (is_event or (event.moment == BEFORE_TOOL and _is_unknown_call(event, call))):
        return
    from hub.delivery.unknowns import ACTION, EVENT, TOOL, note_unknown

    if is_event:
        note_unknown(home, event.client, EVENT, event.name)
    else:
        acts = event.tool in ACTING_TOOLS or seems_to_act(event.arguments)
        note_unknown(home, event.client, ACTION if acts else TOOL, event.tool)


def _is_unknown_call(event: HookEvent, call: CallEffects) -> bool:
    if event.tool in ACTING_TOOLS:  # its arguments may have new names
        return not (call.line or call.written or "" in event.arguments.values())
    return not (event.tool in LOOKING_TOOLS or event.tool in event.other_tools or event.is_servers_tool)


def _note_caller(home: Home, event: HookEvent) -> None:
    from hub.delivery.callers import note_caller

    text = event.arguments.get(_CAPTURING_TOOLS[event.chain_tool])
    if isinstance(text, str):
        note_caller(home, event.client, event.session, text)


def _announcement(home: Home, place: Place, event: HookEvent) -> str:
    if event.is_subagent or not event.shows_notices:
        return ""
    return due_announcement(home, client=event.client, session=event.session, place=place)


def _delivered(table: Table, session: SessionMemory, rules: list[DeliveryRule]) -> str:
    text = block.block(map(block.rule_line, rules))
    if rules:
        log_rules(table, session, "delivered", rules, text)
    return text


def _context(event: HookEvent, *parts: str) -> Reply:
    context = "\n\n".join(filter(None, parts))
    return event.context_reply(context) if context else {}


def _notice(event: HookEvent, *parts: str) -> Reply:
    notice = "\n".join(filter(None, parts))
    return event.notice_reply(notice) if notice else {}


def _gate_reply(event: HookEvent, decision: str) -> Reply:
    reason = f"{block.MARKER} {decision} is the user's decision, not an agent's."
    if event.can_ask:
        return event.stop_reply("ask", f"{reason} Allow it only if you asked for it.")
    advice = "Ask the user to do it in their own terminal, or in `chain review`. To suggest a change, capture it."
    return event.stop_reply("deny", f"{reason} {advice}")


def _start_upkeep(home: Home, place: Place, event: HookEvent, *, mend: bool) -> None:
    from hub.delivery.background import start_refresh, start_sync

    try:
        start_refresh(home, place.checkout.root if place.checkout else home.root, mend=mend)
        if event.name == event.session_start:
            start_sync(home)
    except OSError as error:
        note_failure(home, "starting a refresh", error)


def _is_drafting(cwd: str) -> bool:
    """Return whether this is the folder of a client that Chain itself has started as a model."""
    return any(name.startswith(DRAFTING_PREFIX) for name in cwd.split(os.sep)[-2:])
