"""Reads clauses from JSON or YAML data into their canonical form: known keys in one order, and no defaults."""

from hub.checks.check import COMMAND, CONTENT, EXISTING, FILE, FINISH, NEW, STEP
from hub.errors import Invalid
from hub.matching.commands import Pattern
from hub.matching.globs import MOST_SPELLINGS, clean_glob, expand_braces

MOST_CLAUSES = 20
MOST_ITEMS = 50
LONGEST_ITEM = 500
# Each kind's keys in their canonical order. The first one is required.
KEYS = {
    COMMAND: ("commands", "unless"),
    FILE: ("paths", "except", "only", "diff"),
    CONTENT: ("text", "paths", "except", "comments", "diff"),
    STEP: ("commands", "paths", "except", "before"),
}
_DEFAULTS: dict[str, object] = {"comments": False, "diff": True, "before": [FINISH]}
_TRUTHS = {"true": True, "yes": True, "on": True, "1": True, "false": False, "no": False, "off": False, "0": False}


def parse_clauses(data: object) -> list[dict[str, object]]:
    """Return the canonical clauses, or raise `Invalid` for the first fault."""
    clauses, problems = read_clauses(data)
    if problems:
        raise problems[0]
    return clauses


def read_clauses(data: object) -> tuple[list[dict[str, object]], list[Invalid]]:
    """Return the good clauses, and a problem for each bad one.

    A clause with any fault is left out whole: without its misspelt `except` it would stop more than was meant.
    """
    if data is None or data == "":
        return [], []
    items = data if isinstance(data, list | tuple) else [data]
    clauses = []
    problems = []
    for number, item in enumerate(items[:MOST_CLAUSES], 1):
        try:
            clause = _clause(item)
        except Invalid as error:
            problems.append(_invalid(f"Clause {number} of `check`: {error.cause}", error.remedy))
            continue
        if clause not in clauses:
            clauses.append(clause)
    if len(items) > MOST_CLAUSES:
        problems.append(_invalid(f"`check` has more than {MOST_CLAUSES} clauses.", "Split the rule."))
    return clauses, problems


def _invalid(cause: str, remedy: str) -> Invalid:
    return Invalid("invalid_check", cause, remedy)


def _clause(item: object) -> dict[str, object]:
    given = _lowered_keys(item)
    kind = _word(given.pop("kind", None))
    if kind not in KEYS:
        raise _invalid("`kind` is missing or unknown.", f"Use one of {', '.join(KEYS)}.")
    keys = KEYS[kind]
    for key in given:
        if key not in keys:
            raise _invalid(f"a {kind} clause has no key `{key[:40]}`.", f"Its keys are {', '.join(keys)}.")
    clause: dict[str, object] = {"kind": kind}
    for key in keys:
        value = _value(key, given[key]) if key in given else []
        if value not in ([], _DEFAULTS.get(key)):
            clause[key] = value
    if keys[0] not in clause:
        raise _invalid(f"`{keys[0]}` is missing or empty.", f"A {kind} clause needs at least one.")
    return clause


def _lowered_keys(item: object) -> dict[str, object]:
    if not isinstance(item, dict):
        raise _invalid("it is not a mapping with a `kind`.", 'Write it as {kind: command, commands: ["npm install"]}.')
    given: dict[str, object] = {}
    for key, value in item.items():
        if value in (None, "", []):
            continue
        name = _word(str(key))
        if name in given:
            raise _invalid(f"`{name[:40]}` is given twice.", "Keep one.")
        given[name] = value
    return given


def _word(value: object) -> str:
    return str(value).strip().lower() if isinstance(value, str | int) else ""


def _value(key: str, value: object) -> object:
    if key in ("comments", "diff"):
        if _word(value) not in _TRUTHS:
            raise _invalid(f"`{key}` is neither true nor false.", "Use one of those.")
        return _TRUTHS[_word(value)]
    if key == "only":
        if _word(value) not in (NEW, EXISTING):
            raise _invalid(f"`only` is neither {NEW} nor {EXISTING}.", "Use one of those, or leave it out.")
        return _word(value)
    readers = {"text": _expression, "paths": _glob, "except": _glob}
    read = readers.get(key, _pattern)
    return list(dict.fromkeys(read(key, text) for text in _texts(key, value)))


def _texts(key: str, value: object) -> list[str]:
    items = value if isinstance(value, list | tuple) else [value]
    if len(items) > MOST_ITEMS:
        raise _invalid(f"`{key}` has more than {MOST_ITEMS} items.", "Join some with a wildcard, or split the clause.")
    texts = []
    for item in items:
        if not isinstance(item, str) or not item.strip():
            raise _invalid(f"`{key}` has an item that is blank or not text.", "Remove it, or put it in quotes.")
        text = item.strip("\r\n")
        if len(text) > LONGEST_ITEM:
            raise _invalid(f"`{key}` has an item of more than {LONGEST_ITEM} characters.", "Shorten it.")
        if any((char < " " and char != "\t") or "\ud800" <= char <= "\udfff" for char in text):
            remedy = "Keep it to one line. In YAML, put backslashes in single quotes; in JSON, double them."
            raise _invalid(f"`{key}` has a line break or a control character in {text!a}.", remedy)
        texts.append(text)
    return texts


def _pattern(key: str, text: str) -> str:
    text = text.strip()
    if key == "before" and text.lower() == FINISH:
        return FINISH
    pattern = Pattern(text)
    if {"&&", "||", ";", "|"} & set(pattern.words + pattern.source):
        raise _invalid(f"`{key}` has several commands in {text!r}.", "Give each command a pattern of its own.")
    has_program = not pattern.words[0].startswith("-") if pattern.words else bool(pattern.settings)
    if not has_program:
        raise _invalid(f"`{key}` names no program in {text!r}.", "Start with the program, or with `*` for any.")
    return text


def _glob(key: str, text: str) -> str:
    text = text.strip()
    glob = clean_glob(text.removeprefix("!"))
    if not glob or glob.startswith("~/") or ".." in glob.split("/"):
        raise _invalid(f"`{key}` has {text!r}, which is not in the project.", "Give a glob from the project's root.")
    if not expand_braces(glob):
        raise _invalid(f"`{key}` has more than {MOST_SPELLINGS} choices in {text!r}.", "Use fewer braces.")
    return text


def _expression(key: str, text: str) -> str:
    from hub.checks.expressions import fault_in

    if fault := fault_in(text):
        cause, remedy = fault
        raise _invalid(f"`{key}` has `{text}`, which {cause}.", remedy)
    return text
