"""Runs one command beside a scripted model that speaks the wire formats of all four clients.

    python scripted_model.py STEPS.json REQUESTS.jsonl COMMAND...

The rig starts it in a network namespace of its own, where the fixed port is always free. A step is {"text": ...} or
{"tool": name, "args": ...}; each streamed request takes the next one, and is logged.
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


def anthropic(step, serial):
    if "tool" in step:
        block = {"type": "tool_use", "id": f"toolu_{serial}", "name": step["tool"], "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(step["args"])}
    else:
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": step["text"]}
    usage = {"input_tokens": 10, "output_tokens": 5}
    message = {"id": f"msg_{serial}", "type": "message", "role": "assistant", "model": "mock", "content": []}
    return [
        {"type": "message_start", "message": message | {"usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {
            "type": "message_delta",
            "delta": {"stop_reason": "tool_use" if "tool" in step else "end_turn"},
            "usage": usage,
        },
        {"type": "message_stop"},
    ]


def responses(step, serial):
    if "tool" in step:
        item = {"type": "custom_tool_call", "call_id": f"call_{serial}", "name": step["tool"], "input": step["args"]}
    else:
        content = [{"type": "output_text", "text": step["text"]}]
        item = {"type": "message", "id": f"msg_{serial}", "role": "assistant", "content": content}
    usage = {"input_tokens": 10, "output_tokens": 5, "total_tokens": 15}
    return [
        {"type": "response.created", "response": {"id": f"resp_{serial}"}},
        {"type": "response.output_item.done", "output_index": 0, "item": item},
        {"type": "response.completed", "response": {"id": f"resp_{serial}", "usage": usage}},
    ]


def chat(step, serial):
    if "tool" in step:
        function = {"name": step["tool"], "arguments": json.dumps(step["args"])}
        delta = {"tool_calls": [{"index": 0, "id": f"call_{serial}", "type": "function", "function": function}]}
    else:
        delta = {"content": step["text"]}
    finish = "tool_calls" if "tool" in step else "stop"
    choice = {"index": 0, "delta": delta | {"role": "assistant"}, "finish_reason": finish}
    usage = {"prompt_tokens": 10, "completion_tokens": 5}
    return [{"id": f"chat_{serial}", "object": "chat.completion.chunk", "choices": [choice], "usage": usage}]


def gemini(step, _serial):
    part = {"functionCall": {"name": step["tool"], "args": step["args"]}} if "tool" in step else {"text": step["text"]}
    candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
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
