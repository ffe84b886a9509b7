"""A verdict as text, as rows, as GitHub's annotations and as SARIF. Each escapes users' text in its own way."""

import os

from hub import __version__
from hub.checks.wording import describe_breach
from hub.delivery.diffs.repository import TRAILER
from hub.delivery.diffs.verdict import THIS_COMMIT, Verdict, Violation
from hub.home.text import counted, printable, storable
from hub.knowledge.learning import Learning

_GITHUB_COMMANDS = {"error": "error", "warning": "warning", "waived": "notice"}
_GITHUB_MESSAGE = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_GITHUB_PROPERTY = _GITHUB_MESSAGE | str.maketrans({":": "%3A", ",": "%2C"})
_SARIF_TEXT = str.maketrans({"\\": "\\\\", "[": "\\[", "]": "\\]", "{": "{{", "}": "}}"})
_SARIF_SCHEMA = "https://json.schemastore.org/sarif-2.1.0.json"


def tally(verdict: Verdict) -> str:
    """Return the sentence that says how many rules ran, and with what result."""
    outcomes = [_outcome(violation) for violation in verdict.violations]
    errors = outcomes.count("error")
    parts = ["1 breach" if errors == 1 else f"{errors:,} breaches"]
    if "warning" in outcomes:
        parts.append(counted(outcomes.count("warning"), "warning"))
    if "waived" in outcomes:
        parts.append(f"{outcomes.count('waived'):,} waived")
    sentence = f"Ran {counted(len(verdict.rules), 'rule')} on {counted(verdict.files, 'file')}: {', '.join(parts)}."
    if verdict.muted:
        return f"{sentence} Left out {counted(verdict.muted, 'muted rule')}."
    if not verdict.rules:
        return f"{sentence} No rule here has a `file` or `content` clause for diffs."
    return sentence


def text_lines(verdict: Verdict) -> list[str]:
    lines = []
    for violation in verdict.violations:
        learning, breach, _ = violation
        where = f"{breach.subject}:{breach.number}" if breach.number else breach.subject
        where = where.replace("\n", "\\n")
        lines.append(f"{where}: {_outcome(violation)}: [{learning.id}] {learning.summary}")
        lines.append(f"    {_detail(violation)}")
    if lines:
        lines.append("")
    lines.append(tally(verdict))
    if failed := [violation.learning.id for violation in verdict.violations if violation.fails]:
        lines.append(f"To waive a rule for one commit, end its message with the trailer `{TRAILER}: {failed[0]}`.")
    return lines


def rows(verdict: Verdict) -> list[dict[str, object]]:
    return [_row(violation) for violation in verdict.violations]


def github_lines(verdict: Verdict) -> list[str]:
    """Return workflow commands. No line starts with users' text, so none of that is taken for one."""
    lines = []
    for violation in verdict.violations:
        learning, breach, _ = violation
        properties = {"file": breach.subject, "line": breach.number, "title": f"Chain rule {learning.id}"}
        given = [f"{name}={str(value).translate(_GITHUB_PROPERTY)}" for name, value in properties.items() if value]
        message = f"{learning.summary}\n{_detail(violation)}".translate(_GITHUB_MESSAGE)
        lines.append(f"::{_GITHUB_COMMANDS[_outcome(violation)]} {','.join(given)}::{message}")
    for warning in verdict.warnings:
        lines.append(f"::warning title=Chain::{warning.translate(_GITHUB_MESSAGE)}")
    return [*lines, tally(verdict)]


def sarif(verdict: Verdict) -> dict[str, object]:
    driver = {"name": "Chain", "version": __version__, "rules": [_sarif_rule(rule) for rule in verdict.rules]}
    notices = [{"level": "warning", "message": _sarif_text(warning)} for warning in verdict.warnings]
    run = {
        "tool": {"driver": driver},
        "invocations": [{"executionSuccessful": True, "toolExecutionNotifications": notices}],
        "results": [_sarif_result(violation) for violation in verdict.violations],
    }
    return {"$schema": _SARIF_SCHEMA, "version": "2.1.0", "runs": [run]}


def _outcome(violation: Violation) -> str:
    if violation.waived_by:
        return "waived"
    return "error" if violation.fails else "warning"


def _detail(violation: Violation) -> str:
    detail = f"{describe_breach(violation.breach)}."
    return f"{detail} {_waiver(violation.waived_by)}" if violation.waived_by else detail


def _waiver(commit: str) -> str:
    name = commit if commit == THIS_COMMIT else f"commit {commit[:7]}"
    return f"Waived by `{TRAILER}` in {name}."


def _row(violation: Violation) -> dict[str, object]:
    learning, breach, waived_by = violation
    return {
        "id": learning.id,
        "summary": learning.summary,
        "file": storable(breach.subject),
        "line": breach.number,
        "enforce": learning.enforce,
        "outcome": _outcome(violation),
        "detail": _detail(violation),
        "waived_by": waived_by,
    }


def _sarif_rule(rule: Learning) -> dict[str, object]:
    return {"id": rule.id, "shortDescription": _sarif_text(rule.summary)}


def _sarif_result(violation: Violation) -> dict[str, object]:
    from urllib.parse import quote  # slow to import

    learning, breach, waived_by = violation
    location = {
        "artifactLocation": {"uri": quote(os.fsencode(breach.subject)), "uriBaseId": "%SRCROOT%"},
        "region": {"startLine": breach.number or 1},  # GitHub shows no result without a line
    }
    result: dict[str, object] = {
        "ruleId": learning.id,
        "level": "note" if waived_by else _outcome(violation),
        "message": _sarif_text(f"{learning.summary}\n{_detail(violation)}"),
        "locations": [{"physicalLocation": location}],
    }
    if waived_by:
        result["suppressions"] = [{"kind": "external", "justification": _waiver(waived_by)}]
    return result


def _sarif_text(text: str) -> dict[str, str]:
    """Return a message in which brackets make no link, and braces no placeholder."""
    return {"text": printable(storable(text)).translate(_SARIF_TEXT)}
