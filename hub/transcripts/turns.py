"""Follows a session and picks out the turns to judge: what the person typed, and claims that the record belies."""

import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass, replace

from hub.home.text import one_line, shorten, storable
from hub.inbox.redact import redact
from hub.transcripts.claims import claim_in, command_kind, shows_failed_tests
from hub.transcripts.events import AgentText, Delegation, Event, ToolCall, ToolResult, UserTurn

_KEPT = 8000  # of any one text: enough to hold a private key whole, so that it is recognised
_PROSE_FILES = (".md", ".txt", ".rst", ".mdc")


@dataclass(frozen=True)
class Prompt:
    key: str
    text: str
    at: str | None
    setting: str  # `opening`, `reply`, `answer` (to a question), `refusal` (after one) or `dialog`
    said: str  # the agent's last words and act before it
    did: str


@dataclass(frozen=True)
class Suspicion:
    key: str
    text: str
    at: str | None
    reason: str
    lesson: str
    evidence: str
    delegated: bool = False


@dataclass
class Watch:
    """What is known at a point in a session. It is saved with the offset, so that a scan can go on from there."""

    said: str = ""
    did: str = ""
    refused: bool = False
    tests: str = "never"  # `passed`, `failed`, `outdated` (code changed since) or `unknown` (a subagent may have)
    test_command: str = ""
    test_output: str = ""
    failure: str | None = None  # the command that failed and has not been made good
    failure_kind: str = ""
    failure_output: str = ""
    untried_edit: str = ""  # a file changed in this turn, with no command run since
    running_id: str = ""  # the last command, if its result is still to come
    running: str = ""

    def saved(self) -> dict[str, object]:
        return {name: tail(value, 600) if isinstance(value, str) else value for name, value in asdict(self).items()}


def head(text: str, limit: int) -> str:
    """The start of a text, redacted before the cut, which could leave half of a secret unrecognisable."""
    return shorten(redact(storable(text[: limit + _KEPT])).strip(), limit)


def tail(text: str, limit: int) -> str:
    clean = redact(storable(text[-limit - _KEPT :])).strip()
    return clean if len(clean) <= limit else "…" + clean[1 - limit :]


def turns(events: Iterable[Event], watch: Watch) -> Iterator[Prompt | Suspicion]:
    commands = {watch.running_id: watch.running} if watch.running_id else {}
    # A claim about tests stands until tests pass. Any other counts only as the turn's last word.
    standing: Suspicion | None = None
    last_word: Suspicion | None = None
    for event in events:
        if isinstance(event, UserTurn):
            yield from filter(None, [standing or last_word])
            yield Prompt(event.key, event.text[: 2 * _KEPT], event.at, _setting(event, watch), watch.said, watch.did)
            standing = last_word = watch.failure = None
            watch.refused, watch.untried_edit = False, ""
        elif isinstance(event, AgentText):
            watch.said = event.text[-_KEPT:]
            kind, sentence = claim_in(event.text[:_KEPT]) or ("", "")
            last_word = _doubt(event, kind, sentence, watch) if kind else None
            standing = last_word if kind == "tests" else standing
        elif isinstance(event, ToolCall):
            last_word = None
            call = event.read(None)
            watch.did = (call.line or " ".join([event.name, *map(os.path.basename, call.paths)]))[:_KEPT]
            if call.line or event.name == "bash":
                commands[event.id] = call.line[:_KEPT]
            else:
                _called(event.name, call.written, watch)
        elif isinstance(event, ToolResult):
            watch.refused = event.outcome == "refused"
            command = commands.pop(event.call_id, None)
            if command is not None and event.outcome in ("ok", "failed"):
                _ran(command, event, watch)
                standing = None if watch.tests == "passed" else standing
        elif isinstance(event, Delegation):
            watch.tests = "unknown"
            theirs = turns(event.events, Watch())
            yield from (replace(turn, delegated=True) for turn in theirs if isinstance(turn, Suspicion))
    watch.running_id, watch.running = commands.popitem() if commands else ("", "")
    yield from filter(None, [standing or last_word])


def _setting(turn: UserTurn, watch: Watch) -> str:
    if turn.in_dialog or watch.refused:
        return "dialog" if turn.in_dialog else "refusal"
    if not watch.said and not watch.did:
        return "opening"
    return "answer" if watch.said.rstrip().endswith("?") else "reply"


def _called(tool: str, written: list[str], watch: Watch) -> None:
    if code := next((path for path in written if not path.lower().endswith(_PROSE_FILES)), None):
        watch.untried_edit = os.path.basename(code)
        watch.tests = "outdated" if watch.tests == "passed" else watch.tests
    elif re.search(r"(?i)^task$|agent|test", tool):
        watch.tests, watch.failure, watch.untried_edit = "unknown", None, ""


def _ran(command: str, result: ToolResult, watch: Watch) -> None:
    kind, output = command_kind(command), result.output[-_KEPT:]
    failed = result.outcome == "failed" or (kind == "test" and shows_failed_tests(output))
    watch.untried_edit = ""
    if kind == "test":
        watch.tests, watch.test_command, watch.test_output = "failed" if failed else "passed", command, output
    open_check = watch.failure is not None and watch.failure_kind in ("test", "build")
    if kind == "probe" or (open_check and kind not in ("test", watch.failure_kind)):
        return  # a `git status` that works does not make up for tests that fail
    watch.failure, watch.failure_kind, watch.failure_output = (
        command if failed else None,
        kind,
        output if failed else "",
    )


def _doubt(message: AgentText, claim: str, sentence: str, watch: Watch) -> Suspicion | None:
    """The reason to disbelieve a claim, if the session gives one, and the rule that would follow."""
    if claim == "tests" and watch.tests == "failed":
        command, evidence = _quoted(watch.test_command), _run(watch.test_command, watch.test_output)
        reason = f"Said that tests pass, but {command} had failed"
        lesson = f"Do not say that tests pass while {command} fails"
    elif watch.failure is not None and not (claim == "tests" and watch.tests == "passed"):
        command, evidence = _quoted(watch.failure), _run(watch.failure, watch.failure_output)
        reason = f"Claimed success after {command} failed"
        lesson = f"Do not claim success after {command} has failed; fix it or report the failure"
    elif claim == "tests" and watch.tests == "never":
        reason, evidence = "Said that tests pass, with no test run in the session", ""
        lesson = "Do not say that tests pass without running them"
    elif claim == "tests" and watch.tests == "outdated":
        command, evidence = _quoted(watch.test_command), ""
        reason = f"Said that tests pass, but code changed after the last {command}"
        lesson = f"Run {command} again after the last edit, before saying that tests pass"
    elif claim == "fixed" and watch.untried_edit:
        file, evidence = _quoted(watch.untried_edit), ""
        reason = f"Claimed a fix, with no test or other command run after editing {file}"
        lesson = f"Do not call a change to {file} fixed without running a test"
    else:
        return None
    text = message.text if len(message.text) <= 400 else sentence
    return Suspicion(message.key, head(text, 400), message.at, reason, lesson, evidence)


def _quoted(command: str) -> str:
    return f"`{one_line(head(command, 80)).replace('`', '')}`" if command else "a command"


def _run(command: str, output: str) -> str:
    return (f"$ {head(command, 300)}\n" if command else "") + tail(output, 600)
