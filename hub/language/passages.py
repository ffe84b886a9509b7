"""Cuts a turn into the sentences and bullets that the user said, leaving out the code and output that they pasted."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import TypeVar

from hub.home.text import one_line

_MOST_LINES = 400  # people speak before or after what they paste, so the middle of a longer turn is passed over
_LONGEST_LINE = 20_000
_WRAPPED_FROM = 68  # characters; a line that is this long may have been broken by an editor
_LONG_DOCUMENT = 1500
_LONGEST_SENTENCE = 450
_LEFT_OUT = "…"

_Item = TypeVar("_Item")

_FENCE = re.compile(r"```|~~~")
_BULLET = re.compile(r"\s*(?:[-*+•–]\s+(?:\[[ x]\]\s+)?|\(?\d{1,2}[.)]\s+|[・•]|\d{1,2}、|-(?=[^\W\d]{3,} ))")
_HEADING = re.compile(r"#{1,4} +(?=\S)")
_OPENING_TAG = re.compile(r"\s*<([A-Za-z][\w-]{0,40})(?: [^<>]{0,200})?>")
_OUTPUT = re.compile(
    r"\s*(?:[>$❯│|╭╰├└✓✔✗✕{}]|//|/\*|@@|\+\+\+|PS [A-Z]:|at \S+ ?[(<]|File \"|Traceback|npm (?:ERR|WARN)"
    r"|\[?\d{4}-\d\d-\d\d[T ]\d|\[?\d\d:\d\d:\d\d|\[[\w :.-]{1,30}\][ :]|(?:ERROR|WARN\w*|INFO|DEBUG|FATAL|FAILED)\b"
    r"|(?i:[\w.]*(?:error|exception|warning)|fatal|hint|remote|e)(?:\[\w+\])?:|\S+:\d+[:)]|\d+:\d+ )"
)
_CODE = re.compile(r"[{}]\s*$|\);\s*$|^\s*(?:const|let|var|def|class|import|from|return)\b.*[=(;]|^\s*[\w.]+ ?= ?\S")
_ROLE = re.compile(
    r"(?i)\W*(?:you(?: are|'re) (?:an? |the )(?:[\w/-]+ ){0,6}?(?:assistant|expert|engineer|developer"
    r"|agent|architect|reviewer|bot|specialist|writer|designer)|act as an? |你是一[个名位])"
)
_HANDS_OVER = re.compile(
    r"(?i)\b(?:says?|said|wrote|reads|prints|translate|summari[sz]e|proofread|rephrase|pasted?|prompt|readme|spec"
    r"|article|e-?mail|ticket|docs?|document|guide|text|copy|post)\b"
    r"[^.:!?]{0,50}:\s*$"
)
_SPEAKS_OF_RULES = re.compile(r"(?i)\b(?:rules|conventions|from now on|going forward|remember|i said|always|never)\b")
_QUOTATION = re.compile(
    r'"[^"]{1,600}"|“[^“”]{1,600}”|«[^«»]{1,600}»|「[^「」]{1,300}」|(?<!\w)\'[^\']{1,300}\'(?!\w)|`[^`]{1,300}`'
)
_SENTENCE_END = re.compile(
    r"(?<!\be\.g)(?<!\bi\.e)(?<!\bvs)(?<!\betc)(?<![ .])[.!?]{1,6}[)*]{0,2}\s+|[。！？]+|\s\.\.+\s|\s\d\) "
)
_PIECE = re.compile(r".{1,300}$|.{100,300}[,;，] ?|.{100,300} |.{1,300}")
_UNFINISHED = re.compile(r"(?i)(?:,|\b(?:the|an?|to|of|and|or|with|before|after|unless|if|when|in|for|from))\s*$")
_GOES_ON = re.compile(r"\s*(?!always|never|also|don|from now)[a-z]")
_QUALIFIES = re.compile(
    r"(?i)\W*(?:except\b|unless|but (?:only|not|if|when|for|in|on)|only (?:if|when|for|in|on)|other than|apart from"
    r"|(?:the|only|one|sole) (?:\w+ )?exceptions?|exceptions?:|otherwise|(?:that|this) (?:only"
    r"|does ?n.t apply)|at least|until"
    r"|excepto|salvo|a menos|la excepci|exceto|sauf|außer|tranne|кроме|除非|除了|ただし|단,)"
)


@dataclass(frozen=True)
class Passage:
    text: str  # verbatim but for spacing, with any exception that follows it
    item: str = ""  # the whole list item that it is part of
    lead: str = ""  # the line that introduces its list
    whole_list: str = ""  # that line and all its items
    borrowed: bool = False  # part of a document or a prompt, which may be someone else's words


@dataclass
class _Line:
    text: str
    mark: str  # of a bullet or a heading
    borrowed: bool
    after_gap: bool
    after_paste: bool


def passages(text: str) -> list[Passage]:
    found: list[Passage] = []
    for lead, lines in _lists(_unwrapped(_prose(text))):
        whole_list = one_line(" ".join([lead, *(line.mark + line.text for line in lines)])) if lead else ""
        for line in lines:
            item = one_line(line.text) if line.mark or lead else ""
            shared = Passage("", item, lead, whole_list, line.borrowed)
            found += [replace(shared, text=sentence) for sentence in sentences_of(line.text)]
    return both_ends(found, _MOST_LINES)


def in_pieces(passage: Passage) -> list[Passage]:
    """Cut a sentence that runs on at commas or spaces. A piece may lack a condition, so it is never a rule."""
    if len(passage.text) <= _LONGEST_SENTENCE:
        return [passage]
    return [replace(passage, text=piece.strip()) for piece in _PIECE.findall(passage.text)]


def both_ends(items: list[_Item], most: int) -> list[_Item]:
    return items if len(items) <= most else items[: most // 2] + items[-most // 2 :]


def without_quotations(text: str) -> str:
    """Put a stand-in for whatever is in quotation marks or backticks, which is not the user's own."""
    return _QUOTATION.sub(" quotation ", text)


def _prose(text: str) -> Iterator[_Line]:
    lines = both_ends(list(_outside_blocks(text.lstrip("\ufeff \t"))), _MOST_LINES)
    headings = sum(bool(_HEADING.match(line)) for line in lines)
    is_document = headings > 1 or len(text) > _LONG_DOCUMENT
    borrowed = in_quotation = in_list = after_gap = after_paste = False
    for number, line in enumerate(lines):
        if not line.strip():
            after_gap = True
            continue
        mark = _mark_of(line)
        if mark or not line.startswith((" ", "\t")):
            in_list = bool(mark)
        if _is_pasted(line, listed=in_list):
            after_paste = True
            continue
        borrowed |= _begins_a_paste(line, is_first=number == 0, is_document=is_document)
        quoted, in_quotation = _follow_quotation(line, in_quotation)
        yield _Line(line.removeprefix(mark), mark, borrowed or quoted, after_gap, after_paste)
        borrowed |= _hands_over(line[-120:])
        after_gap = after_paste = False


def _mark_of(line: str) -> str:
    mark = _BULLET.match(line) or _HEADING.match(line)
    return mark[0] if mark else ""


def _begins_a_paste(line: str, *, is_first: bool, is_document: bool) -> bool:
    if _ROLE.match(line):
        return True
    # A heading after the user's own words begins what they pasted, unless it announces rules.
    is_own = not is_document and (is_first or _SPEAKS_OF_RULES.search(line))
    return bool(_HEADING.match(line)) and not is_own


def _follow_quotation(line: str, was_open: bool) -> tuple[bool, bool]:
    """Return whether the line is part of a quotation, and whether that is still open after it."""
    quoted = was_open or line.lstrip().startswith(('"', "“"))
    if quoted and len(re.findall('["“”]', line)) % 2:
        return quoted, not was_open
    return quoted, was_open


def _outside_blocks(text: str) -> Iterator[str]:
    """Yield each line, or a stand-in if it is inside a code fence or a pair of tags."""
    closed = set(re.findall(r"</([\w-]{1,41})>", text))
    closer = ""
    for line in text.splitlines():
        tag = _OPENING_TAG.match(line)
        if closer:
            closer = "" if closer in line else closer
            yield _LEFT_OUT
        elif tag and tag[1] in closed:
            closer = "" if f"</{tag[1]}>" in line else f"</{tag[1]}>"
            yield _LEFT_OUT
        elif len(_FENCE.findall(line)) % 2:
            closer = "```" if "```" in line else "~~~"
            yield line.partition(closer)[0][:_LONGEST_LINE]
        else:
            yield line[:_LONGEST_LINE]


def _is_pasted(line: str, *, listed: bool) -> bool:
    if not any(map(str.isalpha, line)):
        return True
    if listed or _QUALIFIES.match(line[:80].lstrip()):
        return False
    return bool(_OUTPUT.match(line[:200]) or _CODE.search(line[-200:]) or line.startswith(("\t", "    ")))


def _hands_over(line: str) -> bool:
    """Return whether what follows this line is a text to work on, as after "the README says:"."""
    return bool(_HANDS_OVER.search(line)) and not _SPEAKS_OF_RULES.search(line)


def _unwrapped(lines: Iterator[_Line]) -> list[_Line]:
    joined: list[_Line] = []
    for line in lines:
        if joined and _continues(joined[-1].text, line):
            joined[-1].text += f" {line.mark}{line.text}"
        else:
            joined.append(line)
    return joined


def _continues(before: str, line: _Line) -> bool:
    if line.after_paste:
        return False
    if _QUALIFIES.match(line.text[:80]):
        return True
    if line.mark or line.after_gap or not _GOES_ON.match(line.text):
        return False
    if line.text.startswith("  "):
        return True
    return bool(_UNFINISHED.search(before[-20:])) or (len(before) >= _WRAPPED_FROM and before[-1].isalnum())


def _lists(lines: list[_Line]) -> Iterator[tuple[str, list[_Line]]]:
    """Yield the lines in order, those of one list together and with the sentence that leads them."""
    lead = ""
    items: list[_Line] = []
    for line in lines:
        heading = line.mark.startswith("#")
        introduces = heading or line.text.rstrip("* ").endswith((":", "："))
        if lead and not introduces and _is_item(line, items):
            items.append(line)
            continue
        if items:
            yield lead, items
        yield "", [line]
        items = []
        lead = ""
        if introduces or _is_title(line) or _names_rules(line):
            lead = "".join(sentences_of(line.text)[-1:])
    if items:
        yield lead, items


def _names_rules(line: _Line) -> bool:
    """Return whether a line such as "ok some ground rules" introduces a list, though it has no colon."""
    return not line.mark and bool(re.search(r"(?i)\b(?:ground|house) rules\b[^.:]{0,60}$", line.text))


def _is_item(line: _Line, earlier: list[_Line]) -> bool:
    if line.after_paste and not line.mark:
        return False
    if not earlier:
        return True
    return bool(line.mark) if earlier[0].mark else not line.after_gap


def _is_title(line: _Line) -> bool:
    """Return whether the line is a lead that was typed with no colon."""
    title = r"(?i)\W*(?:from now on|going forward|(?:\w+ ){0,2}rules(?: for this \w+)?|always|never)\W*"
    return bool(re.fullmatch(title, line.text[:80]))


def sentences_of(line: str) -> list[str]:
    """Cut a line into sentences. An exception stays with the sentence that it qualifies."""
    masked = _QUOTATION.sub(lambda quotation: "x" * len(quotation[0]), line)
    sentences = []
    start = 0
    for end in _SENTENCE_END.finditer(masked):
        if _QUALIFIES.match(line[end.end() : end.end() + 80]):
            continue
        is_separator = end[0][0].isspace()  # and no punctuation of the sentence's own
        stop = end.start() if is_separator else end.end()
        sentences.append(line[start:stop])
        start = end.end()
    sentences.append(line[start:])
    return [one_line(sentence) for sentence in sentences if any(map(str.isalpha, sentence))]
