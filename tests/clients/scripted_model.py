"""Runs one command beside a scripted model that speaks the wire formats of all clients.

    python scripted_model.py STEPS.json REQUESTS.jsonl COMMAND...

The rig starts it in a network namespace of its own, where the fixed port is always free. A step is {"text": ...},
{"tool": name, "args": ...}, or a list of those for one reply; each streamed request takes the next one, and is logged.
"""

import json
import subprocess
import sys
import threading
from collections import deque
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

PORT = 18080
LAST_WORD = {"text": "Done."}


def _parts(step):
    return step if isinstance(step, list) else [step]


def anthropic(step, serial):
    usage = {"input_tokens": 10, "output_tokens": 5}
    message = {"id": f"msg_{serial}", "type": "message", "role": "assistant", "model": "mock", "content": []}
    events = [{"type": "message_start", "message": message | {"usage": usage}}]
    for index, part in enumerate(_parts(step)):
        if "tool" in part:
            block = {"type": "tool_use", "id": f"toolu_{serial}_{index}", "name": part["tool"], "input": {}}
            delta = {"type": "input_json_delta", "partial_json": json.dumps(part["args"])}
        else:
            block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": part["text"]}
        events += [
            {"type": "content_block_start", "index": index, "content_block": block},
            {"type": "content_block_delta", "index": index, "delta": delta},
            {"type": "content_block_stop", "index": index},
        ]
    reason = "end_turn" if "text" in step else "tool_use"
    ending = {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": usage}
    return [*events, ending, {"type": "message_stop"}]


def responses(step, serial):
    events = [{"type": "response.created", "response": {"id": f"resp_{serial}"}}]
    for index, part in enumerate(_parts(step)):
        if "tool" in part:
            call_id = f"call_{serial}_{index}"
            item = {"type": "custom_tool_call", "call_id": call_id, "name": part["tool"], "input": part["args"]}
        else:
            content = [{"type": "output_text", "text": part["text"]}]
            item = {"type": "message", "id": f"msg_{serial}", "role": "assistant", "content": content}
        events.append({"type": "response.output_item.done", "output_index": index, "item": item})
    usage = {"input_tokens": 10, "output_tokens": 5, "total_tokens": 15}
    return [*events, {"type": "response.completed", "response": {"id": f"resp_{serial}", "usage": usage}}]


def chat(step, serial):
    if "text" in step:
        delta = {"content": step["text"]}
    else:
        delta = {"tool_calls": []}
        for index, part in enumerate(_parts(step)):
            function = {"name": part["tool"], "arguments": json.dumps(part["args"])}
            call = {"index": index, "id": f"call_{serial}_{index}", "type": "function", "function": function}
            delta["tool_calls"].append(call)
    finish = "stop" if "text" in step else "tool_calls"
    choice = {"index": 0, "delta": delta | {"role": "assistant"}, "finish_reason": finish}
    tokens = _parts(step)[0].get("tokens", 10)  # of the context: enough of them bring on a compaction
    usage = {"prompt_tokens": tokens, "completion_tokens": 5, "total_tokens": tokens + 5}
    return [{"id": f"chat_{serial}", "object": "chat.completion.chunk", "choices": [choice], "usage": usage}]


def gemini(step, _serial):
    if "text" in step:
        parts = [step]
    else:
        parts = [{"functionCall": {"name": part["tool"], "args": part["args"]}} for part in _parts(step)]
    candidate = {"content": {"role": "model", "parts": parts}, "finishReason": "STOP"}
    return [{"candidates": [candidate], "usageMetadata": {"promptTokenCount": 10, "candidatesTokenCount": 5}}]


STREAMS = {"/messages": anthropic, "/responses": responses, "/chat/completions": chat, ":streamGenerateContent": gemini}


class Model(ThreadingHTTPServer):
    def __init__(self, steps, log):
        super().__init__(("127.0.0.1", PORT), Handler)
        self._steps, self._log, self._lock = deque(steps), log, threading.Lock()

    def next_step(self, body):
        """The step that answers this request, and a number that no other turn of the session has used."""
        with self._lock, self._log.open("a", encoding="utf-8") as log:
            log.write(json.dumps(body) + "\n")
            return (self._steps.popleft() if self._steps else LAST_WORD), log.tell()


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")
        path = self.path.partition("?")[0]
        if _asks_for_a_title(body):
            self._send("text/event-stream", "".join(map(_frame, responses({"text": '{"title": "Work"}'}, 0))))
        elif encode := next((encode for ending, encode in STREAMS.items() if path.endswith(ending)), None):
            self._send("text/event-stream", "".join(map(_frame, encode(*self.server.next_step(body)))))
        elif path.endswith(":generateContent"):
            self._send("application/json", json.dumps(gemini(LAST_WORD, 0)[0]))
        elif path.endswith(("/count_tokens", ":countTokens")):
            self._send("application/json", json.dumps({"input_tokens": 10, "totalTokens": 10}))
        else:
            self.send_error(404)

    def do_GET(self):
        self.send_error(404)

    def _send(self, content_type, text):
        self.send_response(200)
        self.send_header("Content-Type", content_type)
        self.send_header("Content-Length", str(len(text.encode())))
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *_):
        """The request log is the record."""


def _asks_for_a_title(body):
    """Codex's terminal asks for one beside the first request. It must not take a step of the script."""
    schema = body.get("text", {}).get("format", {}).get("schema", {})
    return schema.get("required") == ["title"]


def _frame(event):
    return (f"event: {event['type']}\n" if "type" in event else "") + f"data: {json.dumps(event)}\n\n"


if __name__ == "__main__":
    steps_file, log_file, *command = sys.argv[1:]
    with Model(json.loads(Path(steps_file).read_text()), Path(log_file)) as model:
        threading.Thread(target=model.serve_forever, daemon=True).start()
        sys.exit(subprocess.call(command))
