"""The text that a sed script, or perl's `s///`, puts into a file. Its expressions are read as plain text, never run."""

import re

from hub.matching.changes import Edit

_MOST_EDITS = 64
_ONE_ADDRESS = r"(?:\d++|\$|/(?:[^/\\\n]|\\.)*+/)"
_STATEMENT = re.compile(
    rf"""(?x)
    [\s;{{}}]*+ (?:{_ONE_ADDRESS}(?:,{_ONE_ADDRESS})?)? [\s!{{]*+
    (?: s(?P<mark>[^\w\s\\])
          (?P<old>(?:\\.|(?!(?P=mark)).)*+) (?P=mark)
          (?P<new>(?:\\[\s\S]|(?!(?P=mark)).)*+) (?P=mark) (?P<flags>\w*+)
      | [aic] [ \t]*+ (?:\\\n?)? (?P<text>(?:\\[\s\S]|.)*+)
      | [^;\n]++
    )"""
)
_ESCAPES = {"n": "\n", "t": "\t"}


def script_edits(script: str) -> list[Edit]:
    edits: list[Edit] = []
    at = 0
    for _ in range(_MOST_EDITS):
        statement = _STATEMENT.match(script, at)
        if not statement:
            break
        at = statement.end()
        if statement["mark"]:
            edits.append(_substitution(statement["old"], statement["new"]))
        elif statement["text"]:
            edits.append(Edit("", _plain(statement["text"], "&") + "\n"))
    return edits


def _substitution(expression: str, replacement: str) -> Edit:
    old = _plain(expression.removeprefix("^").removesuffix("$"), "&")
    matched = old if replacement.count("&") <= _MOST_EDITS else ""
    return Edit(old, _plain(replacement, matched), everywhere=True)


def _plain(text: str, matched: str) -> str:
    """Drop the backslashes and the references to groups, and put `matched` for `&`."""

    def meaning(found: re.Match[str]) -> str:
        if found[0] == "&":
            return matched
        return "" if found[1].isdigit() else _ESCAPES.get(found[1], found[1])

    return re.sub(r"(?s)&|\\(.)", meaning, text)
