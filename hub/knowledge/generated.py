"""Whether an instruction file says of itself that a tool writes it, so that a line added to it would not last."""

import re

from hub.home.text import one_line
from hub.knowledge.outline import outline, with_line_feeds

_TOP_LINES = 12
_MADE = r"(?:(?:auto(?:matically)?|machine)[- ]?)?generated"
_DO_NOT = r"(?:do[ _-]not|don['\u2019]t|never|must not|should not)"
_NO_EDIT = rf"{_DO_NOT} (?:be )?(?:(?:hand|manually)[- ])?(?:edit|modify|change)"
_MADE_ELSEWHERE = rf"(?:{_MADE}|(?:managed|built|compiled|synced) (?:by|from)|overwritten)"
_THIS_FILE = r"this (?:file|document)"
# What is a notice wherever it stands. "Do not edit generated files" is a rule.
_ABOUT_ITSELF = re.compile(
    rf"{_THIS_FILE} (?:is|was|has been|gets) (?:\w+ )?{_MADE_ELSEWHERE}"
    rf"|{_NO_EDIT}(?:ed)? {_THIS_FILE}(?! (?:without|unless))"
    r"|(?:changes|edits)(?: to this file| here| made here)? (?:will|may) be (?:overwritten|lost)"
    rf"|^\W*(?:(?:warning|note|notice|important|caution)\W+)?(?:code |file )?(?:{_MADE}(?: file)?"
    r"(?: automatically)?(?: (?:by|from|with|using|via)\b|\W*$|\W+do not edit\W*(?:$|by hand|manually|directly))"
    rf"|{_NO_EDIT}(?: by hand| manually| directly)?(?:\W*$|\s*[.!:,;(\u2013\u2014-]+\s))",
    re.IGNORECASE,
)
_IN_A_COMMENT = re.compile(rf"\b{_MADE}\b|{_NO_EDIT}|do_not_edit|managed by|source: \.ruler/", re.IGNORECASE)
_COMMENT_START = re.compile(r"\s*(?:<!--|\[//\]:|\{/\*|/[/*])")


def generated_notice(text: str) -> str | None:
    """Return the line near the top that says so. One in another tool's block speaks only of that block."""
    text = with_line_feeds(text).removeprefix("\ufeff")
    in_comment = False
    for _, line in zip(range(_TOP_LINES), re.finditer(r"^.*\S.*", text, re.MULTILINE), strict=False):
        is_comment = in_comment or bool(_COMMENT_START.match(line[0]))
        in_comment = is_comment and "-->" not in line[0] and (in_comment or "<!--" in line[0])
        is_notice = _ABOUT_ITSELF.search(line[0]) or (is_comment and _IN_A_COMMENT.search(line[0]))
        if is_notice and not _is_in_a_block(text, line.start()):
            return one_line(line[0])
    return None


def _is_in_a_block(text: str, offset: int) -> bool:
    layout = outline(text)
    return layout.is_code(offset) or any(start <= offset < end for start, end in layout.managed)
