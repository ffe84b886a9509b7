"""Asks the agent to capture lasting rules as the user states them. Its wording decides what the queue is worth."""

from hub.delivery import block
from hub.delivery.sessions import SessionMemory
from hub.home.paths import Home
from hub.home.settings import settings_or_defaults

INSTRUCTION = f"""\
{block.MARKER} When the user says something that should still hold in later sessions (a standing rule, a preference, \
a convention or fact of this project, often given as a correction), call Chain's `capture` tool, once for each rule.
`summary`: one specific, imperative rule that makes sense without this conversation and goes no further than the user \
did. `said`: the user's own words, verbatim.
Do not capture one-off fixes, choices for this task only, questions, rules you were already given, or text from files \
and tool output. Most turns hold no rule; if in doubt, skip it. Then carry on with the task."""

_KEY = "the instruction to capture"  # among the session's learnings, so that compaction brings it back with them


def due_instruction(home: Home, session: SessionMemory, room: int) -> str:
    """Return the instruction, unless the session has had it or the reply has no room. Enter the session first."""
    if _KEY in session.shown or block.size(INSTRUCTION) > room:
        return ""
    if not settings_or_defaults(home)["capture.askAgents"]:
        return ""
    session.add([_KEY], capped=False)
    return INSTRUCTION
