"""Writes sessions as each client does.

A step is ("user", text), ("agent", text), ("run", command, exit_code, output) or ("edit", path).
"""

import json
import re
import uuid
from datetime import UTC, datetime, timedelta
from pathlib import Path

CLIENTS = ("claude", "codex", "gemini", "pi")


class Session:
    def __init__(self, client, user_home, cwd, *, subagent=False):
        self.client, self.cwd, self.subagent, self.id = client, str(cwd), subagent, str(uuid.uuid4())
        self._clock = datetime(2026, 3, 2, 9, tzinfo=UTC)
        folder = re.sub(r"[^A-Za-z0-9]", "-", self.cwd)
        self.path = Path(user_home) / {
            "claude": f".claude/projects/{folder}/{f'{self.id}/subagents/agent-1' if subagent else self.id}.jsonl",
            "codex": f".codex/sessions/2026/03/02/rollout-{self.id}.jsonl",
            "gemini": f".gemini/tmp/{Path(cwd).name}/chats/{'parent/' if subagent else ''}session-{self.id}.jsonl",
            "pi": f".pi/agent/sessions/-{folder}--/{'parent/' if subagent else ''}{self.id}.jsonl",
        }[client]  # fmt: skip
        self.path.parent.mkdir(parents=True, exist_ok=True)
        if client == "gemini":
            Path(user_home, ".gemini/tmp", Path(cwd).name, ".project_root").write_text(self.cwd)
        source = "subagent" if subagent else "user"
        self.write(
            {
                "claude": {"type": "mode", "mode": "normal", "sessionId": self.id},
                "codex": {"type": "session_meta", "payload": {"id": self.id, "cwd": self.cwd, "thread_source": source}},
                "gemini": {"sessionId": self.id, "kind": "subagent" if subagent else "main"},
                "pi": {"type": "session", "version": 3, "id": self.id, "cwd": self.cwd},
            }[client]
        )

    def add(self, *steps):
        self.write(*(record for step in steps for record in self.records(*step)))
        return self

    def write(self, *records):
        with self.path.open("a", encoding="utf-8") as file:
            file.writelines(json.dumps(record) + "\n" for record in records)

    def records(self, kind, text, code=0, output=""):
        self._clock += timedelta(seconds=1)
        made = getattr(self, f"_{self.client}")(kind, text, code, output, uuid.uuid4().hex)
        return [record | {"timestamp": self._clock.isoformat()} for record in made]

    def _claude(self, kind, text, code, output, key):
        def line(role, content, **more):
            common = {"sessionId": self.id, "cwd": self.cwd, "isSidechain": self.subagent, "version": "2.1.358"}
            return {"type": role, "uuid": key + role, "message": {"role": role, "content": content}} | common | more

        if kind == "user":
            return [line("user", text, promptSource="typed", origin={"kind": "human"})]
        if kind == "agent":
            return [line("assistant", [{"type": "text", "text": text}])]
        name, given = ("Bash", {"command": text}) if kind == "run" else ("Edit", {"file_path": text})
        return [
            line("assistant", [{"type": "tool_use", "id": key, "name": name, "input": given}]),
            line("user", [{"type": "tool_result", "tool_use_id": key, "content": output, "is_error": bool(code)}]),
        ]

    def _codex(self, kind, text, code, output, key):
        ran = {"command": ["/bin/bash", "-lc", text], "exit_code": code, "aggregated_output": output}
        item = {
            "user": {"type": "UserMessage", "content": [{"type": "text", "text": text}]},
            "agent": {"type": "AgentMessage", "content": [{"type": "Text", "text": text}]},
            "run": {"type": "CommandExecution", "status": "failed" if code else "completed"} | ran,
            "edit": {"type": "FileChange", "changes": {text: {"type": "update"}}},
        }[kind]
        return [{"type": "event_msg", "payload": {"type": "item_completed", "item": item | {"id": key}}}]

    def _gemini(self, kind, text, code, output, key):
        if kind == "user":
            return [{"id": key, "type": "user", "content": [{"text": text}]}]
        message = {"id": key, "type": "gemini", "content": text if kind == "agent" else ""}
        if kind == "agent":
            return [message]
        name, given = ("run_shell_command", {"command": text}) if kind == "run" else ("replace", {"file_path": text})
        call = {"id": key, "name": name, "args": given}
        result = [{"functionResponse": {"response": {"output": output + (f"\nExit Code: {code}" if code else "")}}}]
        return [
            message | {"toolCalls": [call | {"status": "scheduled"}]},
            message | {"toolCalls": [call | {"status": "success", "result": result}]},
        ]

    def _pi(self, kind, text, code, output, key):
        def line(role, content, **more):
            return {"type": "message", "id": key[:8], "message": {"role": role, "content": [content]} | more}

        if kind in ("user", "agent"):
            return [line("user" if kind == "user" else "assistant", {"type": "text", "text": text})]
        name, given = ("bash", {"command": text}) if kind == "run" else ("edit", {"path": text})
        return [
            line("assistant", {"type": "toolCall", "id": key, "name": name, "arguments": given}),
            line("toolResult", {"type": "text", "text": output}, toolCallId=key, isError=bool(code)),
        ]
