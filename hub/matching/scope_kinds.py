"""The kinds of pattern that a scope has. Flags, forms, records and notes all follow this list.

It stands apart from `scope.py` because `chain capture` has no time to import `dataclasses`.
"""


class ScopeKind:
    def __init__(self, name: str, singular: str, metavar: str, meaning: str, preposition: str, example: str) -> None:
        self.name = name  # of its list, in a scope, a capture, a proposal and a note
        self.singular = singular  # also its flag
        self.metavar = metavar
        self.meaning = meaning
        self.preposition = preposition  # a lesson applies "in" a path
        self.example = example


SCOPE_KINDS = (
    ScopeKind("paths", "path", "GLOB", "files that it applies to", "in", "migrations/**"),
    ScopeKind("commands", "command", "WORDS", "a command that it applies to", "on", "npm install"),
    ScopeKind("symbols", "symbol", "NAME", "a name in the code that it applies to", "near", "charge_card"),
)
SCOPE_NAMES = tuple(kind.name for kind in SCOPE_KINDS)
