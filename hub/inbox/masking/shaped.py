"""Secrets that show by their own shape: a vendor's prefix, or a long random word."""

import re
from collections.abc import Iterator

from hub.inbox.masking.values import Span, is_random
from hub.inbox.secret_signs import PREFIXES

_START = r"(?:(?<![A-Za-z0-9])|(?<=\\[nrt])|(?<=%3D|%20)|(?<=\dm))"  # also after an escape or a colour code
_TAIL = r"[\w+/-]{10,}(?:\.[\w-]{8,})*=*"
_SHAPES = (
    r"(?<![\w-])(?:key-|SK)[\da-f]{32}\b",  # Mailgun, Twilio
    r"\b[\da-f]{32}-us\d\d?\b",  # Mailchimp
    r"(?<!\d)\d{8,10}:A[\w-]{34}",  # Telegram
    r"\bpat\w{14}\.[\da-f]{64}",  # Airtable
    r"\bA3(?:-[A-Z\d]{5,11}){5,6}\b",  # 1Password
    r"(?<![\w/-])(?!sha|commit|hash|cache|build|blob|tree|rev)[a-z]{2,8}_[\da-f]{40,}\b",
)
_WORD = r"(?<![\w+/.~%-])[\w+/][\w+/.~-]{30,}[\w+/-]={0,2}"
# Random words that are published: hashes, public keys, data, and the ids that APIs give to things.
_PUBLIC_WORD = (
    r"sha\d|AAAA|Qm|-*WebKit|iVBOR|MI[GI]|/|C-|baf[yk]|(?:pk|msg|req|resp|toolu|srvtoolu|call|chatcmpl|ses|run|thread|asst|file"
    r"|cus|pi|ch|cs|sub|evt|price|prod|acct|org|user|proj)[_-]"
)
_PUBLIC_LEAD = (
    r"(?i)(?:sha-?\d+|h1|hash|sum|digest|integrity|fingerprint|etag|nonce|cursor|pub\w*.?key|publishable.?key|cert\w*"
    r"|(?:page|next|continuation).?token|site.?key|(?:\b|_|(?-i:(?=I)))id|base64,|b64decode|//\S*)[^\w\n]{0,6}$"
)
_PUBLIC_BLOCK = r"-----BEGIN (?![A-Z ]{0,30}PRIVATE)[A-Z ]{1,40}-----[\w\s+/=\\]*"
_LONGEST_KEY = 400  # what is longer is data


def prefixed(text: str) -> Iterator[Span]:
    for prefix in PREFIXES:
        if prefix in text:
            for match in re.finditer(f"{_START}{re.escape(prefix)}({_TAIL})", text):
                if _is_token(prefix, match[1][:_LONGEST_KEY]):
                    yield match.span()


def _is_token(prefix: str, tail: str) -> bool:
    if "xxxx" in tail.lower() or tail.endswith("EXAMPLE"):
        return False
    if prefix.isupper() and prefix.isalpha() and tail.isalnum():
        return len(tail) >= 16
    return any(is_random(part) for part in (tail, tail.rpartition("_")[2], tail.rpartition("-")[2]))


def unnamed(text: str) -> Iterator[Span]:
    """Find long random words. Hexadecimal ones are mostly hashes and ids, so they need a name."""
    for shape in _SHAPES:
        yield from (match.span() for match in re.finditer(shape, text))
    if "-----BEGIN" in text:
        text = re.sub(_PUBLIC_BLOCK, lambda block: " " * len(block[0]), text)
    for match in re.finditer(_WORD, text, re.ASCII):
        if _is_key(match[0]) and not _is_published(text, match):
            yield match.span()


def _is_key(word: str) -> bool:
    if len(word) > _LONGEST_KEY or re.match(_PUBLIC_WORD, word) or re.search(r"\.[a-z\d]{1,5}$", word):
        return False
    has_both_cases = min(len(re.findall(kind, word)) for kind in ("[a-z]", "[A-Z]")) >= len(word) / 6
    is_one_run = len(word) >= 40 and word.isalnum() and len(re.findall("[g-wyzG-Z]", word)) >= len(word) / 4
    if not has_both_cases and not is_one_run:
        return False
    is_alphabet = "abcdef" in word.lower()
    return not is_alphabet and any(map(str.isdigit, word)) and is_random(word)


def _is_published(text: str, match: re.Match[str]) -> bool:
    lead = text[max(0, match.start() - 80) : match.start()]
    is_in_a_block = re.search(r"[\w+/]{60}\r?\n$", lead) or re.match(r"\r?\n[\w+/]{60}", text[match.end() :][:64])
    return bool(is_in_a_block or re.search(_PUBLIC_LEAD, lead))
