"""Masks secrets. Nothing is loaded or compiled unless a word that a secret comes with occurs, so clean text is fast."""

from hub.inbox.secret_signs import COMMANDS, MASK, NAME_WORDS, PLACES, PREFIXES, VAGUE_WORDS, VALUE_SIGNS

__all__ = ["MASK", "redact", "trigger_words"]

_ANY_TEXT = ""  # as a trigger: there is a random word, which no list could name
_PLACE_WORDS = tuple({word for words, _ in PLACES for word in words}.difference(NAME_WORDS, ["@"]))
_LOWER_PREFIXES = tuple(map(str.lower, PREFIXES))
_PUNCTUATION = b"!\"#$%&'()*,./:;<=>?@[\\]^`{|}~"
_ONLY_WORDS = bytes.maketrans(_PUNCTUATION, b" " * len(_PUNCTUATION))
_LONG_TEXT = 10_000
_MOST_ROUNDS = 5


def trigger_words(text: str) -> list[str]:
    """Return the words in `text`, in lower case, that a secret would come with. Text with none needs no redaction."""
    lowered = text.lower()
    distinct: set[str] = set()
    for line in text.split("\n"):  # all the words of a long text at once would not fit the processor's cache
        distinct.update(line.split())
    all_words = " ".join(distinct).lower() if len(text) > _LONG_TEXT else None  # far less to search
    has_value = any(map(text.__contains__, _possible(VALUE_SIGNS, all_words)))
    wanted = _possible(_PLACE_WORDS + NAME_WORDS if has_value else _PLACE_WORDS, all_words)
    found = list(filter(lowered.__contains__, wanted))
    if "@" in text and ":" in text:
        found.append("@")
    if " -" in text:
        for programs, flags, _ in COMMANDS:
            if any(map(text.__contains__, flags)):
                found += filter(lowered.__contains__, programs)
    long_words = " ".join([word for word in distinct if len(word) > 15])
    return found + _in_long_words(long_words, lowered) if long_words else found


def _possible(phrases: tuple[str, ...], all_words: str | None) -> tuple[str, ...]:
    """Leave out the phrases that cannot be in a text which has only these words."""
    if all_words is None:
        return phrases
    return tuple(phrase for phrase in phrases if all(map(all_words.__contains__, phrase.split())))


def _in_long_words(long_words: str, lowered: str) -> list[str]:
    found = [prefix.lower() for prefix in filter(long_words.__contains__, PREFIXES)]
    words = long_words.encode("ascii", "replace").translate(_ONLY_WORDS).split()
    random = list(filter(_may_be_random, words))
    are_all_hashes = not b"".join(random).strip(b"0123456789abcdef")
    if random and (not are_all_hashes or any(map(lowered.__contains__, VAGUE_WORDS))):
        found.append(_ANY_TEXT)
    return found


def _may_be_random(word: bytes) -> bool:
    if len(word) < 16 or word.translate(None, b"0123456789") == word:
        return False
    return not word.islower() or max(map(len, word.replace(b"_", b"-").split(b"-"))) > 15


def redact(text: str) -> str:
    """Return the text with a mask for each secret. A mask can bring another secret to light, so it looks again."""
    for _ in range(_MOST_ROUNDS):
        words = set(trigger_words(text))
        masked = _with_masks(text, _secrets(text, words)) if words else text
        if masked == text:
            break
        text = masked
    return text


def _secrets(text: str, words: set[str]) -> list[tuple[int, int]]:
    """Return where each secret starts and ends. They may overlap."""
    from hub.inbox.masking import placed

    spans = list(placed.secrets(text, words))
    if _ANY_TEXT in words or not words.isdisjoint(_LOWER_PREFIXES):
        from hub.inbox.masking import shaped

        spans += shaped.prefixed(text)
        spans += shaped.unnamed(text) if _ANY_TEXT in words else ()
    if _ANY_TEXT in words or not words.isdisjoint(NAME_WORDS):
        from hub.inbox.masking import named

        spans += named.secrets(text)
    return spans


def _with_masks(text: str, spans: list[tuple[int, int]]) -> str:
    parts: list[str] = []
    done = 0
    for start, end in sorted(spans):
        if start > done or not parts:
            parts += [text[done:start], MASK]
        done = max(done, end)
    return "".join([*parts, text[done:]])
