"""What an agent did, one short line for each command or edit: enough to see a mistake and its fix."""

import os
import re
from collections.abc import Mapping, Sequence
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
_LONGEST_ACT = 700
_LONGEST_LINE = 200
_LINE_BREAK = " ⏎ "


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
    removed, added = (one_line(" ".join(lines)) for lines in _changed_lines(act, 2000))
    return _line(head(act.what, 200), shorten(removed, 100), shorten(added, 160))


def describe_fully(acts: Sequence[Act], said: str, room: int) -> list[str]:
    """Put each act in a line from which a check can be written, in about `room` characters for all.

    Of a long change it keeps the lines that have most in common with what the user `said`.
    """
    share = min(_LONGEST_ACT, room // max(1, len(acts)))
    topic = _words(said)
    described = []
    for act in acts:
        removed, added = _changed_lines(act, KEPT)
        went = _telling(removed, topic, share // 2)
        came = _telling(added, topic, share - len(went))
        described.append(_line(head(act.what, max(200, share)), went, came))
    return described


def _line(what: str, removed: str, added: str) -> str:
    words = [one_line(what)]
    if removed or added:
        words[0] += ":"
    if removed:
        words.append(f"removed «{removed}»")
    if added:
        words.append(f"added «{added}»")
    return " ".join(words)


def _telling(lines: list[str], topic: set[str], room: int) -> str:
    """Join the lines that fit, in their order, with an ellipsis if some do not."""
    lines = [shorten(one_line(line), _LONGEST_LINE) for line in lines if line.strip()]
    ranked = sorted(range(len(lines)), key=lambda index: -len(_words(lines[index]) & topic))
    kept: list[int] = []
    for index in ranked:
        room -= len(lines[index]) + len(_LINE_BREAK)
        if kept and room < 0:
            break
        kept.append(index)
    text = _LINE_BREAK.join(lines[index] for index in sorted(kept))
    return text if len(kept) == len(lines) else f"{text} …"


def _words(text: str) -> set[str]:
    return set(re.findall(r"[^\W_]{3,}", text.casefold()))


def _changed_lines(act: Act, most_chars: int) -> tuple[list[str], list[str]]:
    """Return the lines that went and those that came."""
    if act.patch:
        lines = [line for line in _lines(act.patch, most_chars) if not line.startswith(("+++", "---"))]
        removed = [line[1:] for line in lines if line.startswith("-")]
        added = [line[1:] for line in lines if line.startswith("+")]
    else:
        old = _lines(act.old, most_chars)
        new = _lines(act.new, most_chars)
        unchanged = set(old) & set(new)
        removed = [line for line in old if line not in unchanged]
        added = [line for line in new if line not in unchanged]
    return removed, added


def _lines(text: str, most_chars: int) -> list[str]:
    return head(text, most_chars).split("\n") if text else []


def _joined(edits: list[Mapping[str, object]], keys: tuple[str, ...]) -> str:
    texts = [word(edit.get(key)) for edit in edits for key in keys]
    return "\n".join(text[: 2 * KEPT] for text in texts if text)[: 2 * KEPT]


def _shown_path(path: str, root: str | None) -> str:
    prefix = os.path.join(root, "") if root else None
    return path.removeprefix(prefix) if prefix and path.startswith(prefix) else with_tilde(path)
