"""Which of a note's text the model is shown. It reads only 256 tokens, so the choice matters."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:  # a prompt hook loads this module, and has no time for that one
    from hub.knowledge.learning import Learning

VIEWS = ("rule", "gist")


def passage(view: str, learning: Learning, cues: str = "") -> str:
    """Return a view: `rule` is the summary, for comparing rules; `gist` adds when it applies and how the note opens."""
    if view == "rule":
        return learning.summary
    head = learning.summary
    if learning.title.rstrip("…") not in learning.summary:
        head = f"{learning.title}. {head}"
    parts = (head, " ".join(learning.tags), cues, learning.body[:2000])
    return "\n".join(filter(None, parts))
