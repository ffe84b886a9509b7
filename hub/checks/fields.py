"""What a form or a prompt asks for each kind of clause."""

from dataclasses import dataclass, field

from hub.checks.check import COMMAND, CONTENT, EXISTING, FILE, NEW, STEP


@dataclass(frozen=True)
class Field:
    """One key of a clause. It holds a list, unless it has `choices`."""

    key: str
    label: str
    example: str = ""
    choices: dict[str, str] = field(default_factory=dict)  # labels by value; "" leaves the key out

    def choice_in(self, clause: dict[str, object]) -> str:
        value = str(clause.get(self.key, "")).lower()
        return value if value in self.choices else ""


@dataclass(frozen=True)
class Kind:
    label: str
    fields: tuple[Field, ...]


_EXCEPT = Field("except", "But not these files", "scripts/**")
_ONLY = Field("only", "Which of them", choices={"": "All", NEW: "Only new files", EXISTING: "Only existing files"})
_COMMENTS = Field("comments", "Comment lines", choices={"": "Do not count", "true": "Count too"})
_DIFF = Field("diff", "Holds for", choices={"": "Agents and chain check", "false": "Agents only"})

KINDS = {
    COMMAND: Kind(
        "Stop a command",
        (
            Field("commands", "Commands to stop", "git push --force|-f"),
            Field("unless", "Unless it is", "git push --force-with-lease"),
        ),
    ),
    FILE: Kind("Protect files", (Field("paths", "Files to protect", "migrations/**"), _EXCEPT, _ONLY, _DIFF)),
    CONTENT: Kind(
        "Stop added text",
        (
            Field("text", "Regular expressions", r"console\.log\("),
            Field("paths", "In these files, or all", "src/**"),
            _EXCEPT,
            _COMMENTS,
            _DIFF,
        ),
    ),
    STEP: Kind(
        "Require a step",
        (
            Field("commands", "One of these must pass", "make gen"),
            Field("paths", "After a change to these files, or any", "**/*.proto"),
            _EXCEPT,
            Field("before", "Before these commands, or finish", "git commit"),
        ),
    ),
}
