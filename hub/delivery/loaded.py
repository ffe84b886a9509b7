"""Whether a client has a rule from a file of its own, so that Chain need not say it again.

A rule counts as loaded only if its words stand in a file that the client surely reads. A repeat costs one line, and
a rule that is withheld by mistake is lost.
"""

from __future__ import annotations

import os

from hub.clients.hooks import AFTER_TOOL, PROMPT
from hub.clients.registry import CLIENTS
from hub.delivery.sessions import SessionMemory
from hub.matching.effects import CallEffects, absolute
from hub.matching.outcomes import FAILED

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hub.clients.hooks import HookEvent
    from hub.clients.instructions import Launch, Texts
    from hub.delivery.lookup import DeliveryRule, Table

_MOST_NAMED = 20


class Loaded:
    """What the client of one hook call has from its files. They are read only for a rule that may be in one."""

    def __init__(self, table: Table, session: SessionMemory, event: HookEvent, call: CallEffects | None = None) -> None:
        self._table = table
        self._session = session
        self._event = event
        self._call = call
        self._at_start: Words | None = None
        self._launched: Launch | None = None
        self._found: dict[str, DeliveryRule] = {}

    def has(self, rule: DeliveryRule) -> bool:
        """Return whether the client has the rule, or will have it with the result of this call or its next read."""
        if self._event.client not in CLIENTS or self._event.may_lack_files:
            return False
        adopted = self._adopted(rule)
        if rule.has_line and self._start_words().hold(rule.summary, rule.id, adopted):
            self._found[rule.key] = rule
            return True
        if not self._comes_with_call(rule, adopted):
            return False
        if self._event.moment == AFTER_TOOL:  # until then, the call may be refused
            self._found[rule.key] = rule
        return True

    def record(self) -> list[DeliveryRule]:
        """Note in the session the rules that the client was found to have, and return those that are new to it."""
        new = [rule for key, rule in self._found.items() if key not in self._session.shown]
        self._session.add([rule.key for rule in new], capped=False)
        if self._event.resumes_without_files:
            self._session.lose_on_resume(rule.key for rule in new)
        return new

    def _adopted(self, rule: DeliveryRule) -> tuple[str, str] | None:
        """Return the path of the file that the rule was adopted from, and its words there."""
        if not rule.has_line:
            return None
        file, text = self._table.select("SELECT adopted_from, adopted_text FROM rules WHERE number = ?", rule.number)[0]
        if not file or not text or "\0" in file:
            return None
        return os.path.join(self._table.root, os.path.expanduser(file)), text

    def _start_words(self) -> Words:
        """Return what it read at the start. A file that has changed since may say what it never saw."""
        if self._at_start is None:
            texts = CLIENTS[self._event.client].module("instructions").loaded_at_start(self._launch())
            started = self._started()
            self._at_start = Words({file: text for file, text in texts.items() if text and _is_older(file, started)})
        return self._at_start

    def _started(self) -> float:
        if not self._event.agent:
            return self._session.started
        with SessionMemory(self._table.home, self._session.id) as parent:  # a subagent is given what that one read
            return parent.started or self._session.started

    def _comes_with_call(self, rule: DeliveryRule, adopted: tuple[str, str] | None) -> bool:
        files = self._exported(rule)
        if adopted:
            files.append(adopted[0])
        if not files or self._event.outcome == FAILED:
            return False
        instructions = CLIENTS[self._event.client].module("instructions")
        calls = [self._call] if self._call else self._reads_to_come()
        texts = (instructions.loaded_with(self._launch(), call, files) for call in calls)
        return any(Words(each).hold(rule.summary, rule.id, adopted) for each in texts)

    def _exported(self, rule: DeliveryRule) -> list[str]:
        root = self._table.root
        forms = [form for form in self._event.exports if os.path.isdir(os.path.join(root, os.path.dirname(form)))]
        if not forms:
            return []
        from hub.clients.exports import export_stem

        files = [os.path.join(root, form.format(export_stem(rule.id))) for form in forms]
        return list(filter(os.path.isfile, files))

    def _reads_to_come(self) -> list[CallEffects]:
        """Return a read of each existing file that the prompt names. It cannot be worked on without its rules."""
        if self._event.moment != PROMPT:
            return []
        from hub.language.mentions import named_paths

        calls = []
        for name in named_paths(self._event.prompt[:20_000])[:_MOST_NAMED]:
            call = CallEffects()
            call.viewed = [absolute(name, self._event.cwd)]
            if os.path.isfile(call.viewed[0]):
                calls.append(call)
        return calls

    def _launch(self) -> Launch:
        from hub.clients.instructions import Launch

        if self._launched is None:
            event = self._event
            self._launched = Launch(event.start_folder, event.agent_type if event.is_subagent else None)
        return self._launched


class Words:
    """The words of some instruction files, whatever their wrapping, emphasis and escapes."""

    def __init__(self, texts: Texts) -> None:
        self._by_file = {file: _plain(_without_comment_blocks(text)) for file, text in texts.items()}
        self._letters: dict[str, str] = {}

    def hold(self, summary: str, learning_id: str = "", adopted: tuple[str, str] | None = None) -> bool:
        """Return whether they have the learning's line, its words, or those that it was adopted from in their file."""
        wanted = list(filter(None, (_plain(summary), f"<!-- {learning_id} -->")))
        if any(words in text for text in self._by_file.values() for words in wanted):
            return True
        if adopted is None:
            return False
        file = os.path.realpath(adopted[0])
        if file not in self._by_file:
            return False
        if file not in self._letters:
            self._letters[file] = _letters(self._by_file[file])
        pieces = list(filter(None, map(_letters, _pieces(adopted[1]))))
        return bool(pieces) and all(piece in self._letters[file] for piece in pieces)


def _plain(text: str) -> str:
    return " ".join(text.replace("\\", "").replace("*", "").replace("`", "").split())


def _pieces(rule: str) -> list[str]:
    """Cut a hand-written rule where it may have been joined: after its lead-in, between cells, before its code."""
    for joint in (": ", "; ", ". ", " `"):
        rule = rule.replace(joint, "\n")
    return rule.split("\n")


def _letters(text: str) -> str:
    """Return the letters and digits, but for those in the targets of links."""
    first, *links = text.split("](")
    pieces = [first, *(link.partition(")")[2] for link in links)]
    return "".join(filter(str.isalnum, "".join(pieces)))


def _without_comment_blocks(text: str) -> str:
    """Remove the comments that open a line. Some clients do, and to the others such a rule is switched off."""
    kept, *rest = f"\n{text}".split("<!--")
    pieces = [kept]
    is_open = False
    for piece in rest:
        if is_open or not pieces[-1].rpartition("\n")[2].strip():
            _, closed, after = piece.partition("-->")
            is_open = not closed
            pieces.append(after)
        else:
            pieces.append(f"<!--{piece}")
    return "".join(pieces)


def _is_older(file: str, moment: float) -> bool:
    try:
        return not moment or os.stat(file).st_mtime <= moment
    except OSError:
        return False
