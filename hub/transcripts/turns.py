"""Follows a session and picks out the turns to judge: what the person typed, and claims that the record belies."""

import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from hub.clients.events import AgentText, Delegation, Event, ToolCall, ToolResult, UserTurn
from hub.home.text import one_line
from hub.transcripts.acts import Act, act_of, describe
from hub.transcripts.claims import claim_in, command_kind, shows_failed_tests
from hub.transcripts.redacted import KEPT, head, tail

_PROSE_FILES = (".md", ".txt", ".rst", ".mdc")
_ACTS_BEFORE = 12
_ACTS_AFTER = 6
QUOTED_BEFORE = 6  # of those acts, in an excerpt
QUOTED_AFTER = 3


@dataclass
class Prompt:
    """A human turn, with what the agent did and said just before and just after it."""

    key: str
    text: str
    at: str | None
    setting: str  # `opening`, `reply`, `answer` (to a question), `refusal` (after one) or `dialog`
    before: list[Act]
    said: str
    after: list[Act] = field(default_factory=list)
    reply: str = ""
    cwd: str | None = None  # if the transcript gives each turn its folder


@dataclass(frozen=True)
class Suspicion:
    key: str
    text: str
    at: str | None
    reason: str
    lesson: str
    evidence: str
    delegated: bool = False
    cwd: str | None = None


@dataclass
class Watch:
    """What is known at a point in a session. It is saved with the offset, so that a scan can go on from there."""

    said: str = ""
    acts: list[Act] = field(default_factory=list)  # the last few, since the turn before
    has_worked: bool = False
    is_listening: bool = False  # the person has spoken, and the agent has not yet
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
        values = {name: tail(value, 600) if isinstance(value, str) else value for name, value in asdict(self).items()}
        return values | {"acts": [describe(act) for act in self.acts[-QUOTED_BEFORE:]]}

    @classmethod
    def restored(cls, saved: dict[str, Any]) -> "Watch":
        return replace(cls(**saved), acts=[Act(text) for text in saved["acts"]])


def turns(
    events: Iterable[Event], watch: Watch, cwd: str | None = None, root: str | None = None
) -> Iterator[Prompt | Suspicion]:
    """Yield the human turns and the doubtful claims. `cwd` is the session's folder, and `root` its project's."""
    follower = _Follower(watch, cwd, root)
    for event in events:
        if isinstance(event, UserTurn):
            yield from follower.finish_turn()
            follower.begin_turn(event)
        elif isinstance(event, AgentText):
            follower.hear(event)
        elif isinstance(event, ToolCall):
            follower.see_call(event)
        elif isinstance(event, ToolResult):
            follower.see_result(event)
        elif isinstance(event, Delegation):
            watch.tests = "unknown"
            theirs = turns(event.events, Watch())
            yield from (replace(turn, delegated=True) for turn in theirs if isinstance(turn, Suspicion))
    watch.running_id, watch.running = follower.commands.popitem() if follower.commands else ("", "")
    yield from follower.finish_turn()


class _Follower:
    """Keeps the watch up to date, and holds the present turn until the agent has answered it."""

    def __init__(self, watch: Watch, cwd: str | None, root: str | None) -> None:
        self._watch = watch
        self._cwd = cwd
        self._root = root
        self.commands = {watch.running_id: watch.running} if watch.running_id else {}
        self._prompt: Prompt | None = None
        # A claim about tests stands until tests pass. Any other counts only as the turn's last word.
        self._standing: Suspicion | None = None
        self._last_word: Suspicion | None = None

    def finish_turn(self) -> Iterator[Prompt | Suspicion]:
        if self._prompt:
            yield self._prompt
        if suspicion := self._standing or self._last_word:
            yield replace(suspicion, cwd=self._cwd)

    def begin_turn(self, turn: UserTurn) -> None:
        watch = self._watch
        self._prompt = Prompt(turn.key, turn.text, turn.at, _setting(turn, watch), list(watch.acts), watch.said)
        self._prompt.cwd = turn.cwd
        self._cwd = turn.cwd or self._cwd
        self._standing = None
        self._last_word = None
        watch.failure = None
        watch.refused = False
        watch.untried_edit = ""
        watch.is_listening = True

    def hear(self, message: AgentText) -> None:
        self._resume()
        self._watch.said = message.text[-KEPT:]
        if self._prompt and not self._prompt.reply:
            self._prompt.reply = message.text[:KEPT]
        kind, sentence = claim_in(message.text[:KEPT]) or ("", "")
        self._last_word = _doubt(message, kind, sentence, self._watch) if kind else None
        if kind == "tests":
            self._standing = self._last_word

    def see_call(self, call: ToolCall) -> None:
        self._resume()
        self._last_word = None
        effects = call.read(self._cwd)
        if act := act_of(call, effects, self._root):
            self._watch.acts = [*self._watch.acts, act][-_ACTS_BEFORE:]
            if self._prompt and len(self._prompt.after) < _ACTS_AFTER:
                self._prompt.after.append(act)
        if effects.line or call.name == "bash":
            self.commands[call.id] = effects.line[:KEPT]
        else:
            _called(call.name, effects.written, self._watch)

    def see_result(self, result: ToolResult) -> None:
        self._watch.refused = result.outcome == "refused"
        command = self.commands.pop(result.call_id, None)
        if command is not None and result.outcome in ("ok", "failed"):
            _ran(command, result, self._watch)
            if self._watch.tests == "passed":
                self._standing = None
        elif command is not None and result.outcome == "unknown":  # it may have passed
            self._watch.untried_edit = ""
            if command_kind(command) == "test":
                self._watch.tests = "unknown"
                self._standing = None

    def _resume(self) -> None:
        """Note that the agent works again, so what it did before the person spoke is no longer "just before"."""
        if self._watch.is_listening:
            self._watch.acts = []
            self._watch.said = ""
        self._watch.is_listening = False
        self._watch.has_worked = True


def _setting(turn: UserTurn, watch: Watch) -> str:
    if turn.in_dialog:
        return "dialog"
    if watch.refused:
        return "refusal"
    if not watch.said and not watch.has_worked:
        return "opening"
    return "answer" if watch.said.rstrip().endswith("?") else "reply"


def _called(tool: str, written: list[str], watch: Watch) -> None:
    code = [path for path in written if not path.lower().endswith(_PROSE_FILES)]
    if code:
        watch.untried_edit = os.path.basename(code[0])
        if watch.tests == "passed":
            watch.tests = "outdated"
    elif re.search(r"(?i)^task$|agent|test", tool):  # it may have run tests out of sight
        watch.tests = "unknown"
        watch.failure = None
        watch.untried_edit = ""


def _ran(command: str, result: ToolResult, watch: Watch) -> None:
    kind = command_kind(command)
    output = result.output[-KEPT:]
    failed = result.outcome == "failed" or (kind == "test" and shows_failed_tests(output))
    watch.untried_edit = ""
    if kind == "test":
        watch.tests = "failed" if failed else "passed"
        watch.test_command = command
        watch.test_output = output
    needs_rerun = watch.failure is not None and watch.failure_kind in ("test", "build")
    if kind == "probe" or (needs_rerun and kind not in ("test", watch.failure_kind)):
        return  # a `git status` that works does not make up for tests that fail
    watch.failure = command if failed else None
    watch.failure_kind = kind
    watch.failure_output = output if failed else ""


def _doubt(message: AgentText, claim: str, sentence: str, watch: Watch) -> Suspicion | None:
    """Return the reason to disbelieve a claim, if the session gives one, and the rule that would follow."""
    tests = watch.tests if claim == "tests" else None
    evidence = ""
    if tests == "failed":
        command = _quoted(watch.test_command)
        reason = f"Said that tests pass, but {command} had failed"
        lesson = f"Do not say that tests pass while {command} fails"
        evidence = _run(watch.test_command, watch.test_output)
    elif watch.failure is not None and tests != "passed":
        command = _quoted(watch.failure)
        reason = f"Claimed success after {command} failed"
        lesson = f"Do not claim success after {command} has failed; fix it or report the failure"
        evidence = _run(watch.failure, watch.failure_output)
    elif tests == "never":
        reason = "Said that tests pass, with no test run in the session"
        lesson = "Do not say that tests pass without running them"
    elif tests == "outdated":
        command = _quoted(watch.test_command)
        reason = f"Said that tests pass, but code changed after the last {command}"
        lesson = f"Run {command} again after the last edit, before saying that tests pass"
    elif claim == "fixed" and watch.untried_edit:
        file = _quoted(watch.untried_edit)
        reason = f"Claimed a fix, with no test or other command run after editing {file}"
        lesson = f"Do not call a change to {file} fixed without running a test"
    else:
        return None
    text = message.text if len(message.text) <= 400 else sentence
    return Suspicion(message.key, head(text, 400), message.at, reason, lesson, evidence)


def _quoted(command: str) -> str:
    return f"`{one_line(head(command, 80)).replace('`', '')}`" if command else "a command"


def _run(command: str, output: str) -> str:
    ending = tail(output, 600)
    return f"$ {head(command, 300)}\n{ending}" if command else ending
