"""Pi as a plain model."""

from hub.clients.ask import Answer, Request
from hub.clients.values import last_object, part


def command(request: Request) -> list[str]:
    words = ["pi", "--no-tools", "--no-extensions", "--no-mcp", "--no-skills", "--no-context-files", "--no-session"]
    if request.model:
        words += ["--model", request.model]
    if request.thinking_level:
        words += ["--thinking", request.thinking_level]
    # In text mode, Pi says nothing at all when the context overflows.
    return [*words, "--mode", "json", "-p"]


def read_answer(output: str) -> Answer:
    """Return the model's last message among Pi's events."""
    events = [last_object(line) for line in output.split("\n")]
    if not any("type" in event for event in events):
        return Answer(output)
    for event in reversed(events):
        message = part(event.get("message"))
        if event.get("type") != "message_end" or message.get("role") != "assistant":
            continue
        reason = message.get("stopReason")
        if reason in ("error", "aborted"):
            return Answer(error=str(message.get("errorMessage", "")))
        return Answer(choice={"message": message, "finish_reason": reason})
    return Answer()
