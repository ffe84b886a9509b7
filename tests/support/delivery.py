"""Notes written straight to disk, and the real clients' payloads aimed at a test's project."""

import json
import shutil
import uuid
from contextlib import suppress
from pathlib import Path

from hub.clients.hooks import BEFORE_TOOL, read_event
from hub.delivery.refresh import follow_files
from hub.delivery.table import publish
from hub.errors import HubError
from hub.home.files import Lock
from hub.home.ids import new_id
from hub.knowledge.learning import Learning
from hub.knowledge.note_text import render_note
from hub.matching.scope import Scope

PAYLOADS = Path(__file__).parents[1] / "samples" / "hooks"
CLIENTS = ("claude", "codex", "gemini", "pi")
_USUAL = {
    "start": "SessionStart.startup",
    "compacted": "SessionStart.compact",
    "prompt": "UserPromptSubmit",
    "before": "PreToolUse.Bash",
    "after": "PostToolUse.Bash",
    "failed": "PostToolUseFailure.Bash",
    "finish": "Stop",
}
# By client, the payloads that have another name.
_SAMPLES = {
    "codex": {"failed": "PostToolUse.Bash.failed"},
    "gemini": {
        "prompt": "BeforeAgent",
        "before": "BeforeTool.run_shell_command",
        "after": "AfterTool.run_shell_command",
        "failed": "AfterTool.run_shell_command.failed",
        "finish": "AfterAgent",
    },
    "pi": {
        "start": "session_start",
        "compacted": "session_compact",
        "prompt": "before_agent_start",
        "before": "tool_call.bash",
        "after": "tool_result.bash",
        "failed": "tool_result.bash.failed",
        "finish": "agent_before_settle",
    },
    "qwen": {
        "before": "PreToolUse.run_shell_command",
        "after": "PostToolUse.run_shell_command",
        "failed": "PostToolUseFailure.run_shell_command",
    },
    "opencode": {
        "start": "session.start",
        "compacted": "session.compacted",
        "prompt": "chat.message",
        "before": "before.bash",
        "after": "after.bash",
        "failed": "after.bash.failed",
        "finish": "session.idle",
    },
    "copilot": {"compacted": "PreCompact", "failed": "PostToolUse.Bash.failed"},
    "cursor": {
        "start": "sessionStart",
        "compacted": "preCompact",
        "prompt": "beforeSubmitPrompt",
        "before": "preToolUse.Shell",
        "after": "postToolUse.Shell",
        "failed": "postToolUseFailure.Shell",
        "finish": "stop",
    },
}


def write_note(folder, summary, *, paths=(), commands=(), symbols=(), **fields):
    """A note as apply writes it. Returns its id."""
    defaults = {"id": new_id("L"), "title": summary[:100], "body": summary, "created": "2026-03-02T09:00:00Z"}
    scope = Scope(tuple(paths), tuple(commands), tuple(symbols))
    learning = Learning(summary=summary, applies_to=scope, **defaults | fields)
    Path(folder).mkdir(parents=True, exist_ok=True)
    Path(folder, f"{learning.id}.md").write_text(render_note(learning), encoding="utf-8")
    return learning.id


def add_note(chain, summary, *, folder=None, **fields):
    """A published note, hub-wide unless a folder is given."""
    learning_id = write_note(folder or chain.home.notes, summary, **fields)
    publish(chain.home)
    return learning_id


def replace_rules(chain, summaries):
    shutil.rmtree(chain.home.notes, ignore_errors=True)
    return [write_note(chain.home.notes, summary) for summary in summaries]


def memory_of(chain, name="shop"):
    return next(Path(chain.home.workspaces).glob(f"{name}-*"))


def wait_for_refresh(chain):
    """A refresh holds its ticket until it has the turn, and the turn until the table is written."""
    folder = Path(chain.home.state, "refresh")
    for lock in [*folder.glob("waiting-*"), folder / "running.lock", folder / "embedding.lock"]:
        with Lock(str(lock)):
            pass


class Agent:
    """One session of a client, sending the payloads that the real one sent."""

    def __init__(self, chain, cwd, client="claude", *, refresh=False):
        self.chain, self.cwd, self.client, self.session = chain, cwd, client, str(uuid.uuid4())
        self.env = {"CHAIN_NO_REFRESH": "" if refresh else "1"}
        self._calls = 0

    def payload(self, sample, **changes):
        name = (_USUAL | _SAMPLES.get(self.client, {})).get(sample, sample)
        text = (PAYLOADS / self.client / f"{name}.json").read_text().replace("/home/dev/project", str(self.cwd))
        payload = json.loads(text) | {"session_id": self.session}
        if "tool_use_id" in payload:
            payload["tool_use_id"] = self._call_id(payload["hook_event_name"])
        return json.dumps(payload | changes)

    def _call_id(self, event):
        """Each call has an id of its own, which the event after it repeats."""
        if read_event(self.client, {"hook_event_name": event}).moment == BEFORE_TOOL:
            self._calls += 1
        return f"call_{self._calls}"

    def send(self, sample, **changes):
        result = self.chain.run("hook", self.client, stdin=self.payload(sample, **changes), env=self.env)
        assert not result.stderr
        return reply_in(result.stdout)

    def start(self):
        return context_of(self.send("start"))

    def prompt(self, text):
        return context_of(self.send("prompt", prompt=text))

    def shell(self, line, **changes):
        """The context that a command which is let through brings, before or after it runs."""
        replies = [self.send(moment, tool_input={"command": line}, **changes) for moment in ("before", "after")]
        assert stop_of(replies[0]) is None
        return "".join(map(context_of, replies))

    def attempt(self, line, **changes):
        """The decision and the reason, if the command is stopped."""
        return stop_of(self.send("before", tool_input={"command": line}, **changes))

    def finish(self, **changes):
        """The reason, if the finish is refused."""
        reply = self.send("finish", **changes)
        return reply.get("hold") or reply.get("reason") or reply.get("followup_message")


def refresh(chain, folder):
    with suppress(HubError):
        follow_files(chain.home, str(folder))


def told(chain, folder):
    """What a new session shows the user by its first prompt after the refresh."""
    agent = Agent(chain, folder)
    at_start = notice_of(agent.send("start"))
    refresh(chain, folder)
    return "\n".join(filter(None, [at_start, notice_of(agent.send("prompt", prompt="go on"))]))


def reply_in(output):
    """The objects that a hook printed, one to a line, as one."""
    return {key: value for line in output.split("\n") if line for key, value in json.loads(line).items()}


def context_of(reply):
    nested = reply.get("hookSpecificOutput", {}).get("additionalContext", "")
    return reply.get("context") or reply.get("additional_context") or nested


def notice_of(reply):
    return reply.get("notice") or reply.get("message") or reply.get("systemMessage", "")


def stop_of(reply):
    output = reply.get("hookSpecificOutput", {})
    if "permissionDecision" in output:
        return output["permissionDecision"], output["permissionDecisionReason"]
    if "permission" in reply:
        return reply["permission"], reply["user_message"]
    if "decision" in reply:
        return reply["decision"], reply["reason"]
    return next(((key, reply[key]) for key in ("deny", "ask") if key in reply), None)


def ids_in(text):
    return [line[3 : line.index("]")] for line in text.split("\n") if line.startswith("- [")]
