"""The kinds of pattern that a scope has. Flags, forms, records and notes all follow this list.

It stands apart from `scope.py` because `chain capture` has no time to import `dataclasses`.
"""


class ScopeKind:
    def __init__(self, name: str, singular: str, metavar: str, meaning: str) -> None:
        self.name = name  # of its list, in a scope, a capture, a proposal and a note
        self.singular = singular  # also its flag
        self.metavar = metavar
        self.meaning = meaning


SCOPE_KINDS = (
    ScopeKind("paths", "path", "GLOB", "files that it applies to"),
    ScopeKind("commands", "command", "WORDS", "a command that it applies to"),
    ScopeKind("symbols", "symbol", "NAME", "a name in the code that it applies to"),
)
SCOPE_NAMES = tuple(kind.name for kind in SCOPE_KINDS)
