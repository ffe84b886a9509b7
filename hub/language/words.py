"""Cuts a text into the words that the judgements compare."""

import functools
import re
from collections.abc import Sequence

from hub.home.text import folded

_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"  # kana and Han: each character stands as a word
_TOKEN = re.compile(
    rf"[{_UNSPACED}]|\d+(?:[.:,]\d+)*|[^\W\d_{_UNSPACED}][^\W_{_UNSPACED}]*(?:'[a-z]+|\+\+|#)?"
    r"|[,;:.!?](?=\s|$)|[()，。；：、—\n]|(?<=\s)-(?=\s)"
)


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


FILLERS = word_set("""
    a an the this that these those it its it's is are was were be been being am do does did has have had to of in on at
    by for from with as into onto via through and or so if then than when whenever where which who while we we're our
    us you your i me my they their them there here all any every each always must should shall will would can could may
    might need needs please just also only ever very really use uses used using prefer prefers make sure go goes get
    gets got let one's some such out up about per s etc
    el la los las un una de del en con por para que y siempre usa usar der die das den dem ein eine und mit für von im
    immer verwenden le les des du et pour dans toujours utiliser os em com sempre il di gebruik altijd всегда
""")


def tokens(text: str) -> list[str]:
    """Return the case-folded words, numbers and the marks that end a clause."""
    return _TOKEN.findall(folded(text).replace("’", "'"))


def neighbours(words: Sequence[str], n: int) -> tuple[str, str]:
    """Return the words before and after word `n`. Beyond either end is the empty string."""
    previous = words[n - 1] if n else ""
    following = words[n + 1] if n + 1 < len(words) else ""
    return previous, following


@functools.lru_cache(maxsize=50_000)
def stem(word: str) -> str:
    import snowballstemmer  # slow to import, and reading a stance needs no stems

    # A stemmer holds the word that it works on, so threads cannot share one.
    return str(snowballstemmer.stemmer("english").stemWord(word)) if word.isalpha() else word


def content_words(text: str) -> set[str]:
    """Return the stems of the words that carry meaning."""
    return {stem(word) for word in tokens(text) if word[0].isalnum() and word not in FILLERS}


def shared_words(one: str, other: str) -> float:
    """Return the share of their content words that two texts have in common."""
    first, second = content_words(one), content_words(other)
    return len(first & second) / max(1, len(first | second))
