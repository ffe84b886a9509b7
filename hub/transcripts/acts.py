"""What an agent did, one short line for each command or edit: enough to see a mistake and its fix."""

import os
from collections.abc import Mapping
from typing import NamedTuple

from hub.clients.events import ToolCall
from hub.clients.values import parts, word
from hub.home.paths import with_tilde
from hub.home.text import one_line, shorten
from hub.matching.effects import CallEffects
from hub.transcripts.redacted import KEPT, head

_OLD_KEYS = ("old_string", "oldText")
_NEW_KEYS = ("new_string", "newText", "content", "new_source")
_PATCH_KEYS = ("diff", "patch", "input", "command")
_MOST_FILES = 3


class Act(NamedTuple):
    """A command or an edit. It is not redacted until `describe` is called, since most acts are never shown."""

    what: str
    old: str = ""
    new: str = ""
    patch: str = ""


def act_of(call: ToolCall, effects: CallEffects, root: str | None) -> Act | None:
    """Return what a call did, or None if it neither runs a command nor writes a file."""
    if effects.line:
        return Act(f"$ {effects.line[:KEPT]}")
    if not effects.written:
        return None
    files = ", ".join(_shown_path(path, root) for path in effects.written[:_MOST_FILES])
    edits = [call.arguments, *parts(call.arguments.get("edits"))]
    patch = _joined([call.arguments], _PATCH_KEYS)
    return Act(f"edit {files}", _joined(edits, _OLD_KEYS), _joined(edits, _NEW_KEYS), patch)


def describe(act: Act) -> str:
    """Put an act in a line, such as `$ npm install` or `edit web/app.ts: removed «var a» added «const a»`."""
    removed, added = _changed_lines(act)
    words = [one_line(head(act.what, 200))]
    if removed or added:
        words[0] += ":"
    if removed:
        words.append(f"removed «{shorten(removed, 100)}»")
    if added:
        words.append(f"added «{shorten(added, 160)}»")
    return " ".join(words)


def _changed_lines(act: Act) -> tuple[str, str]:
    """Return the lines that went and those that came, each side on one line."""
    if act.patch:
        lines = [line for line in _lines(act.patch) if not line.startswith(("+++", "---"))]
        removed = [line[1:] for line in lines if line.startswith("-")]
        added = [line[1:] for line in lines if line.startswith("+")]
    else:
        old = _lines(act.old)
        new = _lines(act.new)
        unchanged = set(old) & set(new)
        removed = [line for line in old if line not in unchanged]
        added = [line for line in new if line not in unchanged]
    return one_line(" ".join(removed)), one_line(" ".join(added))


def _lines(text: str) -> list[str]:
    return head(text, 2000).split("\n") if text else []


def _joined(edits: list[Mapping[str, object]], keys: tuple[str, ...]) -> str:
    texts = [word(edit.get(key)) for edit in edits for key in keys]
    return "\n".join(text[: 2 * KEPT] for text in texts if text)[: 2 * KEPT]


def _shown_path(path: str, root: str | None) -> str:
    prefix = os.path.join(root, "") if root else None
    return path.removeprefix(prefix) if prefix and path.startswith(prefix) else with_tilde(path)
