"""Qwen Code as a plain model."""

from hub.clients.ask import Request, in_envelope

read_answer = in_envelope


def command(request: Request) -> list[str]:
    words = ["qwen", "--safe-mode", "--chat-recording=false", "--max-tool-calls=0", "--approval-mode=default"]
    if request.model:
        words.append(f"--model={request.model}")
    return [*words, "--output-format=json"]
