"""The demo's transcripts, on which its suggested checks are really tested."""

import json
import os
from typing import Any

from hub.clients.registry import CLIENTS
from hub.home.clock import iso
from hub.home.files import replace_atomically

_SECONDS_FOR_A_STEP = 20


def write_transcript(session: dict[str, Any], folder: str, began: float) -> None:
    """Write a session in its client's folder. Each of its turns has what the user `said` and what the agent `ran`."""
    messages = []
    for turn in session["turns"]:
        messages.append(("user", {"type": "text", "text": turn["said"]}))
        for command in turn["ran"]:
            call_id = f"{session['id']}-call-{len(messages)}"
            call = {"type": "tool_use", "id": call_id, "name": "Bash", "input": {"command": command}}
            messages.append(("assistant", call))
            messages.append(("user", {"type": "tool_result", "tool_use_id": call_id, "content": ""}))
        messages.append(("assistant", {"type": "text", "text": "Done."}))
    lines = []
    for number, (role, block) in enumerate(messages):
        record = {
            "type": role,
            "uuid": f"{session['id']}-{number}",
            "sessionId": session["id"],
            "cwd": folder,
            "timestamp": iso(began + number * _SECONDS_FOR_A_STEP),
            "message": {"role": role, "content": [block]},
        }
        lines.append(json.dumps(record) + "\n")
    transcripts = CLIENTS[session["client"]].path("projects")
    replace_atomically(os.path.join(transcripts, session["project"], f"{session['id']}.jsonl"), "".join(lines))
