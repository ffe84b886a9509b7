"""The ways in which a value follows its name, in shells, configuration files, languages and sentences."""

import re
from collections.abc import Iterator

from hub.inbox.masking.values import Span

SIGN = "sign"  # `name = value`, and its like
ELEMENT = "element"  # `<name>value</name>`
ARGUMENT = "argument"  # `name("value")` and `set("name", "value")`
SPACE = "space"  # `ENV name value`, but also any two words
LOOSE = "loose"  # "the name for staging is value"

_MOST_JUDGED = 200  # characters of a value; what is masked may be longer

_CLOSE = r"""(?:\\?["'`])?(?:\[\d*\]|\]|\*\*)?"""  # as in JSON, a subscript or Markdown
_TYPE = r"(?:: ?[\w&'\[\]<>|.? ]{1,30}?(?= =)| string(?= =))?"
_SIGN = r"[ \t]{0,30}(?:[:?+]?=|\|\|=|=>|===?|!==?|<-|:-|:|%3[Dd])(?![:=>])(?:\*\*)?[ \t]{0,30}"
_NEXT_LINE = r"""(?:\r?\n[ \t]{1,30}(?=["'])|[>|]-?\r?\n\s{1,30})?"""
_WRAPPER = r"""(?:(?:!!|&)\w+ (?=\S)|(?:(?:new )?(?:Secret\w*|String|PASSWORD|Some|\[\]byte))?\(\s{0,30}(?=["']))?"""
_TAG_END = r"""(?:</\w+>\s{0,40}<(?:string|value)|["']?(?: [\w:]+="[^"\n]{0,200}"){0,3})"""
_VERB = r"(?: (?:is|was|to|ist|es|est)(?: now| still)?:?| ?[:=]| -|'s) "

# (kind, signs of which one is just ahead, pattern). The signs spare compiling the pattern.
_LINKS = (
    (SIGN, ("=", ":", "<-", "%3"), _CLOSE + _TYPE + _SIGN + _NEXT_LINE + _WRAPPER),
    (LOOSE, ("|", "??", "?:"), r"""["')\]]{0,2} (?:\|\||\?\?|\?:) (?=["'])|`? {1,30}\| {1,30}"""),
    (SIGN, ("{\n", "{\r"), r"""["']? ?\{(?:\s+(?:type|sensitive|description) +=.{1,99}){0,3}\s+default += """),
    (SIGN, ("alue",), r"""\\?["']?,?\s{0,40}\\?["']?(?:Parameter|\w{1,9}:)?[Vv]alue\\?["']? ?[:=] ?"""),
    (ELEMENT, (">",), _TAG_END + r">(?:\s{0,40}<value>|<!\[CDATA\[)?"),
    (ARGUMENT, ('"', "'"), r"""[({](?=["'])|["'], ?(?:default=)?(?=["'])"""),
    (SPACE, (" ", "\t"), r"""["']?[ \t]{1,30}(?:(?:--body|--value|-b|[0578]) )?"""),
    (LOOSE, (" is", " was", " to ", " es", ":", "=", " - ", "'s "), r"[`*]{0,2}(?: [\w'@.-]{1,30}){0,5}?" + _VERB),
    (LOOSE, (":\n", ":\r"), r":\r?\n[ \t]{1,30}(?=\S{1,200}[ \t]{0,9}(?:[\r\n]|$))"),
    (LOOSE, ("/", ":"), r"(?:(?<=reds|ials|ogin)|(?<=/pass)|(?<=/password))(?::| are| is) [\w@.-]{1,50}(?: ?/ ?|:)"),
)
_OPENING = re.compile(r"""[bruN@]?("{3}|'{3}|\\?["'`])""")
# A word ends where the next parameter, tag or escaped line begins.
_WORD = re.compile(
    r"""(?:(?!&[A-Za-z_][\w.-]{0,30}=|[;,][A-Za-z][\w -]{0,30}=|</|\\[nr"]|\]\]>|,\w{1,30}:)[^\s"'`])*"""
)


class Assignment:
    """A name, a link and a value, which is a quoted text or else a word. A torn line may leave a quote open."""

    def __init__(self, text: str, name: Span, kind: str, link: str) -> None:
        self._text = text
        self.kind = kind
        self.link = link
        self.name = text[name[0] : name[1]]
        self.before = text[max(0, name[0] - 30) : name[0]]
        opening = _OPENING.match(text, name[1] + len(link))
        self._start = opening.end() if opening else name[1] + len(link)
        ahead = text[self._start : self._start + _MOST_JUDGED]
        quoted = re.match(rf"(?:\\.|[^\n\\])*?(?={re.escape(opening[1])})", ahead) if opening else None
        if kind == ELEMENT:
            quoted = re.match(r"[^<\n]*?(?=</|\]\]>)", ahead)
        written = quoted[0] if quoted else _word_at(ahead, 0)
        self._is_cut = len(written) == _MOST_JUDGED
        self.value = written if quoted else written.rstrip(".,;:)]}?")
        self.after = text[self._start + len(self.value) : self._start + len(self.value) + 40]
        self.is_quoted = quoted is not None
        self.is_literal = self.is_quoted and not self.after.startswith("`")

    def span(self) -> Span:
        whole = _word_at(self._text, self._start) if self._is_cut else self.value
        return self._start, self._start + len(whole)


def assignments(text: str, name: Span) -> Iterator[Assignment]:
    """Yield each reading of what follows a name."""
    ahead = text[name[1] : name[1] + 60]
    for kind, signs, pattern in _LINKS:
        if any(map(ahead.__contains__, signs)) and (link := re.compile(pattern).match(text, name[1])):
            yield Assignment(text, name, kind, link[0])


def _word_at(text: str, start: int) -> str:
    word = _WORD.match(text, start)
    return word[0] if word else ""
