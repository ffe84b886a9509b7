"""What an agent is told about a breach: the rule, what broke it, and what to do."""

from __future__ import annotations

from hub.checks import levels
from hub.checks.wording import describe_breach
from hub.delivery import block
from hub.home.text import printable, shorten, storable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hub.delivery.check_lookup import Finding

_MOST_RULES = 5
_MOST_BREACHES = 3
_ROOM = block.MOST_BYTES - 1500  # the rest is for the heading and the advice
_LONGEST_BREACH = 500


def call_refusal(findings: list[Finding], *, is_command: bool) -> str:
    what = "command was stopped before it ran" if is_command else "change was stopped before it was made"
    advice = "Follow the lesson."
    if not any(levels.stops(finding.rule.level, again=True) for finding in findings):
        advice += " Repeat the call only if the user asked for exactly that; it will then go through, and be recorded."
    return f"{_listed(f'This {what}:', findings)}\n{advice} {_how_to_mute(findings)}"


def finish_refusal(findings: list[Finding]) -> str:
    advice = "Do that now. If it cannot pass, or the user asked you to skip it, say so and finish."
    return f"{_listed('You are not finished yet:', findings)}\n{advice} {_how_to_mute(findings)}"


def call_reminder(findings: list[Finding]) -> str:
    advice = "It was let through. Put it right, unless the user asked for exactly that."
    return f"{_listed('This call breaks a reviewed lesson:', findings)}\n{advice}"


def finish_reminder(findings: list[Finding]) -> str:
    return _listed("The agent finished with a step still due:", findings)


def _listed(heading: str, findings: list[Finding]) -> str:
    """List whole rules with their breaches, as far as they fit. The first is always there."""
    entries: list[str] = []
    room = _ROOM
    for finding in findings:
        entry = _entry(finding)
        room -= block.size(entry)
        if entries and room < 0:
            break
        entries.append(entry)
    return block.block(entries, f"{block.MARKER} {heading}")


def _entry(finding: Finding) -> str:
    lines = [block.rule_line(finding.rule)]
    for breach in finding.breaches[:_MOST_BREACHES]:
        sentence = shorten(describe_breach(breach), _LONGEST_BREACH)
        lines.append(f"  {printable(storable(sentence))}.")
    if len(finding.breaches) > _MOST_BREACHES:
        lines.append(f"  And {len(finding.breaches) - _MOST_BREACHES:,} more.")
    return "\n".join(lines)


def _how_to_mute(findings: list[Finding]) -> str:
    refs = dict.fromkeys(printable(shorten(finding.rule.ref, 200)) for finding in findings[:_MOST_RULES])
    return f"If it should not hold this time, ask the user to lift it with `chain mute {' '.join(refs)}`."
