"""A hand-written rule as `adopt --dry-run` and the API list it."""

from dataclasses import dataclass

from hub.knowledge.on_file.rule import WrittenRule


@dataclass(frozen=True)
class RuleRow:
    text: str
    file: str
    line: int
    paths: list[str]
    private: bool


def rule_row(rule: WrittenRule) -> RuleRow:
    return RuleRow(rule.text, rule.file, rule.line, list(rule.paths), rule.is_private)
