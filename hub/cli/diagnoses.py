"""Prints what `validate` and `doctor` found."""

from argparse import Namespace
from dataclasses import asdict

from hub.cli.output import say, say_json, warn
from hub.home.diagnosis import Diagnosis
from hub.home.paths import with_tilde
from hub.home.text import counted

_MARKS = {"ok": "✓", "warning": "!", "error": "✗"}


def report_diagnoses(diagnoses: list[Diagnosis], args: Namespace, all_well: str) -> int:
    """Print the diagnoses, and return the exit status: 1 if any is an error."""
    if args.json:
        say_json([asdict(diagnosis) for diagnosis in diagnoses])
    else:
        for diagnosis in diagnoses:
            say(f"{_MARKS[diagnosis.level]} {with_tilde(diagnosis.subject)}: {diagnosis.detail}")
            if diagnosis.remedy:
                say(f"    {diagnosis.remedy}")
    levels = [diagnosis.level for diagnosis in diagnoses]
    errors = levels.count("error")
    warnings = levels.count("warning")
    tally = f"{counted(errors, 'error')}, {counted(warnings, 'warning')}."
    if errors:
        warn(f"{tally} Each says how to mend it.")
        return 1
    if not args.json:
        say(tally if warnings else all_well)
    return 0
