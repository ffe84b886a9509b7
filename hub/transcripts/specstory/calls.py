"""The commands and edits in an agent's section of a history, which SpecStory has laid out for people to read."""

import html
import re
from collections.abc import Iterator

from hub.clients.events import AgentText, Event, ToolCall, ToolResult
from hub.transcripts.specstory.markdown import RULE, quoted_lines

_THOUGHT = re.compile(r"<think>.*?(?:</think>|\Z)", re.DOTALL)
_NAME = re.compile(r'<tool-use [^>\n]{0,200}data-tool-name="([^"\n]+)"|Tool use: \*\*([^*\n]+)\*\*')
_UNNAMED_TOOL = ("<details", "```", "Read file: ")  # or the output of the one before
_SHELL_FENCE = r"```(?:bash|sh|shell|zsh|powershell)[ \t]*\n(.*?)(?:\n```|\Z)"
_SHELL_TOOL = re.compile(r"bash|powershell|(?:run_)?shell(?:_command)?|exec_command|run_(?:in_)?terminal\w*", re.I)
_COMMAND = re.compile(
    rf"^{_SHELL_FENCE}|Tool use: \*\*\w+\*\* `([^`\n]+)`|^(?:- command: )?`([^`\n][^\n]*)`[ \t]*$", re.M | re.DOTALL
)
_LOGIN_SHELL = re.compile(r"\[(?:ba|z)sh -lc (.*)\]|(?:ba|z)sh -lc (.*)", re.DOTALL)
_FAILED = re.compile(r"(?im)(?:exited with code|^exit code:?) [1-9]")
_EDIT_TOOL = re.compile(r"edit|write|replace|patch|create_?file", re.IGNORECASE)
_EDITED_FILE = re.compile(
    r"Edit file: ([^<\n]+)|Tool use: \*\*\w+\*\*(?:</summary>)?\s{1,3}`([^`\n]+)`"
    r"|^The file (\S+) has been updated|^File created successfully at: (\S+)",
    re.MULTILINE,
)
_DIFF = re.compile(r"^```diff[ \t]*\n(.*?)(?:\n```|\Z)", re.MULTILINE | re.DOTALL)


def agent_events(text: str, key: str, at: str | None) -> Iterator[Event]:
    for number, piece in enumerate(_pieces(_THOUGHT.sub("", text))):
        named = _NAME.match(piece)
        name = named[1] or named[2] if named else ""
        call_id = f"{key} {number}"
        if _SHELL_TOOL.fullmatch(name) or re.match(_SHELL_FENCE, piece, re.DOTALL):
            yield from _command(piece, call_id, at)
        elif _EDIT_TOOL.search(name) or piece.startswith("<details><summary>Edit file: "):
            yield from _edit(piece, call_id, at)
        elif piece and not name and not piece.startswith(_UNNAMED_TOOL):
            yield AgentText(key, piece, at)


def _pieces(text: str) -> list[str]:
    """Cut the text at each tool. One has an element, or in older files a line, or only a block between rules."""
    lines = text.split("\n")
    quoted = quoted_lines(lines)
    pieces: list[list[str]] = [[]]
    follows_tool = False
    for number, line in enumerate(map(str.rstrip, lines)):
        is_free = number not in quoted
        if is_free and (follows_tool or line == RULE or _NAME.match(line)):
            pieces.append([])
        if not (is_free and line == RULE):
            pieces[-1].append(line)
        follows_tool = line.endswith("</tool-use>")
    return ["\n".join(piece).strip() for piece in pieces]


def _command(piece: str, call_id: str, at: str | None) -> Iterator[Event]:
    found = _COMMAND.search(piece)
    if not found:
        return
    line = _matched(found)
    if wrapped := _LOGIN_SHELL.fullmatch(line):
        line = _matched(wrapped)
    output = piece[found.end() :]
    yield ToolCall(call_id, "Bash", {"command": line}, at)
    yield ToolResult(call_id, "failed" if _FAILED.search(output) else "ok", output)


def _edit(piece: str, call_id: str, at: str | None) -> Iterator[Event]:
    """Yield an edit if its file is named, which the older forms do not do."""
    if found := _EDITED_FILE.search(piece):
        path = html.unescape(_matched(found)).strip()
        yield ToolCall(call_id, "Write", {"path": path, "diff": "\n".join(_DIFF.findall(piece))}, at)


def _matched(found: re.Match[str]) -> str:
    return next(filter(None, found.groups()), "")
