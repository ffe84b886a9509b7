"""Which prompts a person wrote, and which part of a prompt is theirs."""

import re
from collections.abc import Iterable, Iterator

from hub.clients.events import AgentText, Event, ToolCall, UserTurn
from hub.clients.memory import ReaderState
from hub.clients.values import text_of

# Text that a client, a hook or an editor puts into a prompt.
_INJECTED_TAGS = (
    "hook_context|session_context|hook_prompt|system[-_]reminder|user-prompt-submit-hook|environment_context"
    "|ide_[a-z_]+|(?:task|bash|agent)-notification|teammate-message|(?:skill|file)(?= name=)|context(?= ref=)"
    "|local-command-[a-z]+|bash-(?:input|stdout|stderr)|(?:system|browser)_instruction"
    "|user_instructions|user_shell_command|user_action|turn_aborted|subagent_notification|qwen:[a-z-]+"
)
_INJECTED = re.compile(rf"<({_INJECTED_TAGS})(?:\s[^<>]{{0,2000}})?>.*?(?:</\1>|\Z)", re.DOTALL)
# A paragraph of Chain's. A copy of a session may have lost what marked it as a hook's.
_CHAINS_WORDS = re.compile(r"^\[chain\] .*(?:\n[ \t]*\S.*)*", re.MULTILINE)
_GEMINI_CONTEXT = re.compile(
    r"^Here is (?:the user's editor context as|a summary of changes in the user's editor context).*?(?:^```\r?$|\Z)"
    r"|^--- Content from referenced files ---.*",
    re.DOTALL | re.MULTILINE,
)
_GEMINI_STEERING = re.compile(r"User steering update:\s*<user_input>(.*)</user_input>", re.DOTALL)
_CODEX_REQUEST = re.compile(r"^## My request(?: for Codex)?:", re.MULTILINE)
_NOT_TYPED_STARTS = (
    "[Request interrupted",
    "[chain]",
    "[Function Response:",
    "This session is being continued from",
    "Stop hook feedback:",
    "System: Please continue.",
    "I ran the following shell command:",
    "# AGENTS.md instructions",
    "# Context from my IDE setup:",
    "# Files mentioned by the user:",
    # Chain's slash commands, of which a client may keep only the prompt.
    "The user wants to record a lesson with the tools of the `chain`",
    "The user wants to know what has been learned before.",
    "The user wants to see what Chain remembers here.",
)
_NOT_TYPED = re.compile(r"<command-(?:name|message)>|<state_snapshot>|\A/[a-z][\w:-]*(?:\s|\Z)")
# "You are a background note taker", but not "You are a bit too eager".
_ROLE = re.compile(
    r"""(?:\#[^\n]{0,200}\n\s{0,9}|<[\w-]{1,40}>\s{0,9})?
    (?:you\ are|you['’]re|act\ as|you\ are\ acting\ as)\ (?:an?|the)\ (?!(?:bit|little|lot|tad|one|only)\b)
    (?:[\w/+\#'’-]{1,40},?\ ){0,6}
    [\w-]{0,40}(?:er|or|ist|assistant|agent|expert|analyst|architect|judge|critic|bot|model|system|engine|tool)\b""",
    re.IGNORECASE | re.VERBOSE,
)


def typed_text(content: object) -> str:
    """Return what the person typed in a prompt: nothing for a slash command or a compaction's summary."""
    text = _request_in(text_of(content).strip())
    text = _GEMINI_CONTEXT.sub("", _INJECTED.sub("", text)).strip()
    text = _request_in(text).strip()  # again, for a preamble that came after injected text
    if text.startswith(_NOT_TYPED_STARTS) or _NOT_TYPED.search(text):
        return ""
    return _CHAINS_WORDS.sub("", text).strip()


def without_programs(events: Iterable[Event], memory: ReaderState) -> Iterator[Event]:
    """Leave out the prompts that a program sent."""
    for event in events:
        if isinstance(event, AgentText | ToolCall):
            memory.opening = False
        if not (isinstance(event, UserTurn) and _is_programs(event, memory)):
            yield event


def _request_in(text: str) -> str:
    if steering := _GEMINI_STEERING.match(text):
        return steering[1]
    if text.startswith(("#", "<in-app-browser-context")) and not text.startswith("# AGENTS.md"):
        return _CODEX_REQUEST.split(text)[-1]  # the last heading, since selected code may hold one too
    return text


def _is_programs(turn: UserTurn, memory: ReaderState) -> bool:
    """Return whether a program sent this turn.

    People hold headless conversations too, so after the opening it takes a second sign: a role.
    """
    if turn.in_dialog or turn.channel == "keyboard":
        return False
    is_role = bool(_ROLE.match(turn.text))
    is_headless = turn.channel == "headless"
    if memory.opening:
        memory.scripted = memory.scripted or is_role
        return is_headless or is_role
    if is_headless:
        return is_role or memory.scripted
    return is_role and memory.scripted
