"""Characters that show nothing or turn the text around, so that a file would say more than its reader sees."""

import re
from collections.abc import Callable

# Controls but for tab and line feed, and what Unicode calls default ignorable.
_UNSEEN = (
    "\0-\x08\x0b-\x1f\x7f-\x9f\xad\u034f\u061c\u115f\u1160\u17b4\u17b5\u180b-\u180f\u200b-\u200f\u2028-\u202e"
    "\u2060-\u206f\u3164\ufe00-\ufe0f\ufeff\uffa0\ufff0-\ufffb\ufffe\uffff"
    "\U00013430-\U0001343f\U0001bca0-\U0001bca3\U0001d173-\U0001d17a\U000e0000-\U000e0fff"
)
_JOINING = "\u0620-\u0dff\u0f00-\u109f\u1780-\u17b3\u17b6-\u17ff\u1820-\u18af\ufb50-\ufdff\ufe70-\ufefc"
_EMOJI = "\xa9\xae\u203c\u2049\u2122\u2139\u2190-\u2bff\u3030\u303d\u3297\u3299\U0001f000-\U0001faff"
_IDEOGRAPH = "\u3400-\u9fff\U00020000-\U000323af"
_FLAGS = "|".join("".join(chr(0xE0000 + ord(letter)) for letter in region) for region in ("gbeng", "gbsct", "gbwls"))
# Where one of them is part of the spelling of a word or an emoji.
_SPELLING = (
    f"(?<=[{_JOINING}])[\u200c\u200d]",
    f"(?<=\\w)[\u200c\u200d](?=[{_JOINING}])",
    f"(?<=[{_EMOJI}])[\ufe0e\ufe0f]?\u200d(?=[{_EMOJI}])",
    f"(?<=[{_EMOJI}])[\ufe0e\ufe0f]",
    "(?<=[0-9#*])\ufe0f(?=\u20e3)",
    f"(?<=\U0001f3f4)(?:{_FLAGS})\U000e007f",
    f"(?<=[{_IDEOGRAPH}])[\ufe00-\ufe02\U000e0100-\U000e011f]",
    "(?<=[\u1820-\u18af])[\u180b-\u180f]",
)
_SPELLING_OR_UNSEEN = "|".join([*_SPELLING, f"(?P<unseen>[{_UNSEEN}])"])


def visible(text: str, spell: Callable[[str], str] | None = None) -> str:
    """Spell each one out, as `\\u202e`, which a double-quoted YAML string reads back as the character."""
    if text.isascii() and text.replace("\n", "").isprintable():
        return text
    spelled = spell or _escape
    return re.sub(_SPELLING_OR_UNSEEN, lambda match: spelled(match[0]) if match["unseen"] else match[0], text)


def _escape(character: str) -> str:
    code = ord(character)
    return f"\\u{code:04x}" if code <= 0xFFFF else f"\\U{code:08x}"
