"""Secrets that show by a name: a telling name, and a value that is neither code nor prose."""

import re
from collections.abc import Iterator

from hub.inbox.masking.links import ARGUMENT, ELEMENT, LOOSE, SIGN, SPACE, Assignment, assignments
from hub.inbox.masking.names import ALWAYS, IF_MIXED, IF_RANDOM, STEMS, strength
from hub.inbox.masking.values import COMMON_WORDS, Span, is_code, is_mixed, is_placeholder, is_random, speaks_of_secrets

_MOST_NAME = 80


def secrets(text: str) -> Iterator[Span]:
    done = 0
    lowered = text.encode("ascii", "replace").decode().lower()  # as long as the text, which `lower` alone may not be
    for stem in re.finditer(STEMS, lowered):
        if stem.start() < done:
            continue
        start, done = _name_around(text, stem)
        name = text[start:done]
        is_second_word = lowered.endswith(("api ", "secret ", "access "), 0, start)
        sureness = strength(f"api_{name}" if is_second_word else name)
        is_in_an_arn = re.search(r"\barn:\S*$", lowered[max(0, start - _MOST_NAME) : start])
        if sureness and not is_in_an_arn and (span := _secret_after(text, (start, done), sureness)):
            yield span
            done = span[1]


def _name_around(text: str, stem: re.Match[str]) -> Span:
    before = text[max(0, stem.start() - _MOST_NAME) : stem.start()]
    head = re.match(r"[\w.-]*", before[::-1])
    tail = re.match(r"[\w.-]*", text[stem.end() : stem.end() + _MOST_NAME])
    start = stem.start() - (head.end() if head else 0)
    return start, stem.end() + len(tail[0].rstrip(".") if tail else "")


def _secret_after(text: str, name: Span, sureness: int) -> Span | None:
    for given in assignments(text, name):
        if len(given.value) < 4 or not _looks_secret(given, sureness) or is_placeholder(given.value):
            continue
        if given.after.startswith(("...", "…")) and not is_random(given.value):
            continue  # only its start, as documentation shows one
        if given.is_literal or not is_code(given.value):
            return given.span()
    return None


def _looks_secret(given: Assignment, sureness: int) -> bool:
    if given.kind == ELEMENT and not given.is_literal:
        return False
    if sureness == IF_RANDOM:
        return (given.kind != LOOSE or given.link in (" is ", " was ")) and _is_key(given)
    if given.link == "(" and not re.search(r"(?i)(?:\b|_)(?:set|with)\w+$|(?:^|\.)password$", given.name):
        return is_random(given.value)  # most functions take a secret's name, not the secret
    if given.kind == LOOSE or (given.kind == SPACE and not _is_directive(given)):
        return _is_said(given)
    if is_mixed(given.value):
        return sureness == ALWAYS or _is_token(given)
    return _is_plain_secret(given, sureness)


def _is_key(given: Assignment) -> bool:
    """Judge the value of a name such as `key`, which is as often a hash, an id or a path. `STRIPE_KEY` is not."""
    if not is_random(given.value) or re.search(r"^.{0,9}[a-z]{3}[:/]\w+[:/.]|\.[a-z]{2,4}$", given.value):
        return False
    is_hash_or_uuid = re.fullmatch(r"[\da-f]{40}|[\da-f-]{36}", given.value)
    return not is_hash_or_uuid or given.name.endswith(("_KEY", "-KEY", "-Key", "_PAT", ".login"))


def _is_token(given: Assignment) -> bool:
    """Tell a token from what a lexer, a test run or a style sheet calls so."""
    if is_random(given.value) or (given.name.isupper() and "_" in given.name):
        return True
    a_name = r".*[Tt]oken|[a-z]+(?:[_.-][a-z]+)*(?:[_.-]v?\d+|\d)(?:[_.-][a-z]+)*|[Tt]est[A-Z_]\w+"
    return not re.fullmatch(a_name, given.value)


def _is_directive(given: Assignment) -> bool:
    """Return whether a space sets the name to the value, as after a flag or in a Dockerfile."""
    name = given.name
    is_a_word = name.isalpha() and name[1:].islower() and not name.startswith(("require", "master"))
    if is_a_word:
        return name == "password" and given.is_literal and given.after[1:2] in (")", ";")  # an option in SQL
    if re.search(r"(?:\bENV|#define|(?i:setenv|setx)|\bset(?: -\w+)?) +[\"']?$", given.before):
        return True
    ends_there = re.match(r"""["']?(?:[ \t]*(?:[\r\n;\\)]|$)| -)""", given.after) is not None
    if name.startswith("-"):
        return ends_there or given.is_quoted or is_mixed(given.value)
    starts_line = not given.before.rpartition("\n")[2].strip()
    return ends_there and (given.is_literal or (starts_line and not given.value.isupper()))


def _is_said(given: Assignment) -> bool:
    """Judge a value that a sentence gives, where most words after a name are just more of the sentence."""
    value = given.value
    if is_random(value):
        may_be_a_commit = len(given.link.split()) > 1 and re.fullmatch(r"[\da-f]{40}", value)
        return not may_be_a_commit
    name = given.name.lower()
    if "cred" not in name and strength(name) != ALWAYS and not name.endswith(("pass", "_token")):
        return False
    if given.is_literal and given.link.strip() in ("is", "was", "||", "??"):
        return not speaks_of_secrets(value)
    return is_mixed(value) and not re.fullmatch(r"[a-z]+(?:[_/.:=-][a-z\d]+)+|[A-Z\d_-]+", value)


def _is_plain_secret(given: Assignment, sureness: int) -> bool:
    """Judge words or digits, which only a telling name and the syntax of a setting make a secret."""
    value = given.value
    is_variable = given.name.isupper() and given.link == "=" and not given.after.startswith((",", ")"))
    if value.isdigit():
        return sureness == ALWAYS or len(value) >= 12
    if sureness == IF_MIXED and not (given.name == "pass" and given.is_literal and given.kind == SIGN):
        return is_variable and "TOKEN" in given.name and len(value) > 7 and not _is_description(value)
    is_another_name = given.kind == ARGUMENT and "," in given.link and not given.name.isupper()
    if is_another_name or (value.lower() in given.name.lower() and not is_variable):
        return False
    if is_variable and " " not in value:
        return not re.fullmatch(r"[A-Z_]+|/.*", value)
    return not _is_description(value) if given.is_literal else _is_setting(given)


def _is_description(text: str) -> bool:
    """Return whether a quoted text is a label, a message or another name."""
    words = re.findall(r"[A-Z]?[^\W\dA-Z_]+|[A-Z]+", text)
    if any(map(strength, words)) and (len(words) > 1 or text.istitle()):
        return not text.lower().startswith(("my", "super", "top", "very", "dev"))  # `my-secret` is one all the same
    if " " in text:
        return text[0].isupper() or text != text.strip() or not COMMON_WORDS.isdisjoint(text.split())
    return text.isupper()


def _is_setting(given: Assignment) -> bool:
    """Return whether a bare word ends a setting. Prose goes on after it, and code has longer names or a comma."""
    name, value = given.name, given.value
    if not re.fullmatch(r"[A-Z]?[a-z]{3,}(?:-[a-z]+)*", value):
        return False
    if name.startswith(("self.", "this.")) or re.search(r"(?:\b(?:const|let|var|val)|[(,{]) ?$", given.before):
        return False
    if given.kind == SPACE or name.startswith("-") or (given.link == "=" and re.match(r"[;&]| \w+=", given.after)):
        return True
    shortest = 6 if "pass" in name.lower() else 10
    is_long = len(value) >= shortest and not value.endswith("ed")
    ends_line = re.match(r"[ \t]*(?:[\r\n#]|$)", given.after) is not None
    return ends_line and (name.isupper() or is_long)
