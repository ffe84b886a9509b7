"""Prints what `validate` and `doctor` found."""

from argparse import Namespace
from dataclasses import asdict

from hub.cli.output import say, say_json, warn
from hub.home.diagnosis import Diagnosis
from hub.home.paths import with_tilde
from hub.home.text import counted

_MARKS = {"ok": "✓", "warning": "!", "error": "✗"}


def report_checks(checks: list[Diagnosis], args: Namespace, all_well: str) -> int:
    """Returns the exit status: 1 if any is an error."""
    levels = [check.level for check in checks]
    tally = f"{counted(levels.count('error'), 'error')}, {counted(levels.count('warning'), 'warning')}."
    if args.json:
        say_json([asdict(check) for check in checks])
    else:
        for check in checks:
            say(f"{_MARKS[check.level]} {with_tilde(check.subject)}: {check.detail}")
            if check.remedy:
                say(f"    {check.remedy}")
    if "error" in levels:
        warn(f"{tally} Each says how to mend it.")
    elif not args.json:
        say(tally if "warning" in levels else all_well)
    return int("error" in levels)
