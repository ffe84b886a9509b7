"""Text as the word index holds it, and a query as the terms to look up there.

FTS5 cuts at punctuation only, so it would take a Chinese sentence for one word and `C++` for `C`. Both notes and
queries are respelt to prevent that, in a way that `restored` undoes for snippets.
"""

import re
import unicodedata
from typing import NamedTuple

_GAP = "\x1f"
_SIGNS = {"++": "\ue0f1", "#": "\ue0f2"}  # private-use characters, which FTS5 counts as letters
OPEN, CLOSE = "\x02", "\x03"  # around a match in a snippet

# Thai and Lao, kana, Han, Hangul (whose particles join the word), and rare Han.
_UNSPACED_RANGES = (
    ("\u0e00", "\u0eff"),
    ("\u3040", "\u30ff"),
    ("\u3400", "\u9fff"),
    ("\uac00", "\ud7af"),
    ("\U00020000", "\U0003134f"),
)
_UNSPACED = "".join(f"{low}-{high}" for low, high in _UNSPACED_RANGES)
_SIGNED_NAME = r"(?<!\w)([A-Za-z])(\+\+|#(?![A-Za-z]))"
_CAMEL_CASE = r"\b[A-Za-z][a-z0-9]+(?:[A-Z][a-z0-9]+)+\b"
MAX_QUERY_CHARACTERS = 10_000
_MOST_TERMS = 48
_MOST_WORDS_IN_PHRASE = 16

STOP_WORDS = frozenset(
    """a about after again all also am an and any are aren as at be because been before being but by can cannot could
    couldn d did didn do does doesn doing don for from get gets got had has have having he her here his how i if in
    into is isn it its just let ll m me more my no nor not of off on once one only or other our out over own please re
    s same she should so some still such t than that the their them then there these they this those through to too
    under until up us ve very want was wasn we were what when where which while who whom why will with won would you
    your""".split()  # noqa: SIM905
)


class Query(NamedTuple):
    """FTS5 phrases, each quoted, so that nothing a person types is syntax."""

    words: tuple[str, ...]
    phrases: tuple[str, ...]  # words that stood together: `foo-bar`, `snake_case`, or in quotation marks
    whole: str | None = None  # all of it as one phrase, if finding that says more than finding its words
    quoted: bool = False  # the whole query is in quotation marks


def indexable(text: str) -> str:
    for mark in (_GAP, OPEN, CLOSE):
        if mark in text:
            text = text.replace(mark, " ")
    if not text.isascii():
        text = _spaced(unicodedata.normalize("NFKC", text))
    if "++" in text or ("#" in text and re.search(r"#(?<=[A-Za-z]#)", text)):
        text = re.sub(_SIGNED_NAME, lambda match: match[1] + _SIGNS[match[2]] + _GAP, text)
    return text


def restored(text: str) -> str:
    for sign, letter in _SIGNS.items():
        text = text.replace(letter, sign)
    return text.replace(_GAP, "")


def name_parts(text: str) -> str:
    """Return the words inside camelCase names, which FTS5 takes whole."""
    if not re.search(r"[A-Z](?<=[a-z0-9][A-Z])[a-z]", text):
        return ""
    return " ".join(re.sub(r"(?=[A-Z])", " ", name) for name in dict.fromkeys(re.findall(_CAMEL_CASE, text)))


def parse_query(text: str) -> Query:
    text = unicodedata.normalize("NFKC", text[:MAX_QUERY_CHARACTERS])
    text = text.replace("“", '"').replace("”", '"').strip()
    chunks = list(filter(None, map(_tokens, text.split())))
    words: list[str] = []
    for tokens in chunks:
        words += _words(tokens)
    words = [word for word in words if word not in STOP_WORDS] or words
    phrases = [phrase for phrase in _phrases(text, chunks) if phrase not in words]
    is_quoted = bool(phrases) and re.fullmatch(r'"[^"]+"', text) is not None
    whole = None
    if phrases and (is_quoted or len(chunks) == 1):
        whole = f'"{phrases[0]}"'
    elif len(words) > 1:
        in_a_row = [token for tokens in chunks for token in tokens]
        whole = f'"{" ".join(in_a_row[:_MOST_TERMS])}"'
    return Query(_quoted(words), _quoted(phrases), whole, is_quoted)


def _phrases(text: str, chunks: list[list[str]]) -> list[str]:
    """Return the runs of words that are in quotation marks, or joined by punctuation."""
    quoted = [_tokens(inside) for inside in re.findall(r'"([^"]+)"', text)]
    joined = list(filter(_tells, chunks))
    return [" ".join(tokens[:_MOST_WORDS_IN_PHRASE]) for tokens in quoted + joined if len(tokens) > 1]


def _spaced(text: str) -> str:
    if not any(_is_unspaced(letter) for letter in set(text)):  # spares most notes the cost of compiling the pattern
        return text
    return re.sub(f"[{_UNSPACED}]+", lambda run: _GAP + _GAP.join(run[0]) + _GAP, text)


def _is_unspaced(letter: str) -> bool:
    return any(low <= letter <= high for low, high in _UNSPACED_RANGES)


def _tokens(text: str) -> list[str]:
    """Cut where FTS5 cuts, except that a word keeps its combining marks."""
    kept = (
        letter if letter.isalnum() or unicodedata.category(letter) in ("Mn", "Mc", "Co") else " "
        for letter in indexable(text).lower()
    )
    return [token for token in "".join(kept).split() if any(map(str.isalnum, token))]


def _words(tokens: list[str]) -> list[str]:
    """Return the terms to look up. In scripts without spaces these are pairs: most words have two characters."""
    words = []
    for before, token, after in zip([" ", *tokens], tokens, [*tokens[1:], " "], strict=False):
        if not _is_unspaced(token[0]):
            words.append(token)
        elif _is_unspaced(after[0]):
            words.append(f"{token} {after}")
        elif not _is_unspaced(before[0]):
            words.append(token)
    return words


def _tells(tokens: list[str]) -> bool:
    """Return whether a phrase is worth looking for, which `don't` and `user's` are not."""
    return not STOP_WORDS.issuperset(tokens) and not (len(tokens) == 2 and tokens[1] == "s")


def _quoted(terms: list[str]) -> tuple[str, ...]:
    return tuple(f'"{term}"' for term in list(dict.fromkeys(terms))[:_MOST_TERMS])
