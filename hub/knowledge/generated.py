"""Whether an instruction file says of itself that a tool writes it, so that a line added to it would not last."""

import re

from hub.home.text import one_line
from hub.knowledge.outline import outline, with_line_feeds

_TOP_LINES = 12
_LONGEST_NOTICE = 400
_MADE = r"(?:(?:auto(?:matically)?|machine)[- ]?)?generated"
_DO_NOT = r"(?:do[ _-]not|don['\u2019]t|never|must not|should not)"
_NO_EDIT = rf"{_DO_NOT} (?:be )?(?:(?:hand|manually)[- ])?(?:edit|modify|change)"
_MADE_ELSEWHERE = rf"(?:{_MADE}|(?:managed|built|compiled|synced) (?:by|from)|overwritten)"
_THIS_FILE = r"this (?:file|document)"
_OPENING = r"^[\W_]*(?:(?:warning|note|notice|important|caution)[\W_]+)?"
_BY_HAND = r"(?: by hand| manually| directly)"
_STOP = r"(?:[\W_]*$|\s*[.!:,;(\u2013\u2014-]+\s)"
# What is a notice also outside a comment. "Do not edit generated files" is a rule, and "## Do not edit" heads a list.
_NOTICES = (
    rf"{_THIS_FILE} (?:is|was|has been|gets) (?:\w+ )?{_MADE_ELSEWHERE}",
    rf"{_NO_EDIT}(?:ed)? {_THIS_FILE}(?! (?:without|unless))",
    rf"{_OPENING}(?:any |all |manual )*(?:changes|edits)(?: to this file| here)? (?:will|may) be (?:overwritten|lost)",
    rf"{_OPENING}(?:code |file )?{_MADE}(?: file)?(?: automatically)?(?: (?:by|from|with|using|via)\b|[\W_]*$)",
    rf"{_OPENING}{_MADE}(?: file)?\W+{_NO_EDIT}{_BY_HAND}?{_STOP}",
    rf"{_OPENING}(?:{_NO_EDIT}{_BY_HAND}|(?-i:DO NOT (?:EDIT|MODIFY))){_STOP}",
)
_ABOUT_ITSELF = re.compile("|".join(_NOTICES), re.IGNORECASE)
_IN_A_COMMENT = re.compile(rf"\b{_MADE}\b|{_NO_EDIT}|do_not_edit|managed by|source: \.ruler/", re.IGNORECASE)
_COMMENT_START = re.compile(r"\s*(?:<!--|\[//\]:|\{/\*|/[/*])")


def generated_notice(text: str) -> str | None:
    """Return the line near the top that says so. One in another tool's block speaks only of that block."""
    text = with_line_feeds(text).removeprefix("\ufeff")
    in_comment = False
    for _, line in zip(range(_TOP_LINES), re.finditer(r"^.*\S.*", text, re.MULTILINE), strict=False):
        is_comment = in_comment or bool(_COMMENT_START.match(line[0]))
        in_comment = is_comment and "-->" not in line[0] and (in_comment or "<!--" in line[0])
        start = line[0][:_LONGEST_NOTICE]
        is_notice = _ABOUT_ITSELF.search(start) or (is_comment and _IN_A_COMMENT.search(start))
        if is_notice and not _is_in_a_block(text, line.start()):
            return one_line(line[0])
    return None


def _is_in_a_block(text: str, offset: int) -> bool:
    layout = outline(text)
    return layout.is_code(offset) or any(start <= offset < end for start, end in layout.managed)
