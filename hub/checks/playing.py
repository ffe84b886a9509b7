"""Plays a session's calls against a check, to replay the past and to verify a suggestion."""

from collections.abc import Iterable

from hub.checks.check import Breach, Check
from hub.checks.files import ChangedFiles, Files
from hub.checks.inspection import Timeout, inspect_call
from hub.checks.steps import FAILED, Steps
from hub.matching.effects import CallEffects


class Played:
    def __init__(self) -> None:
        self.breaches: list[tuple[int, Breach]] = []  # each with the index of its event
        self.timeouts: list[Timeout] = []


def play(
    check: Check, events: Iterable[tuple[CallEffects, str] | None], root: str, files: Files | None = None
) -> Played:
    """Return what would have been refused. An event is a call with its outcome, or None where the agent finished.

    `files` are as they were before the first call. Every call takes effect, in memory, even one that breaks the check.
    """
    played = Played()
    present = ChangedFiles(files)
    steps = Steps()
    for index, event in enumerate(events):
        if event is None:
            played.breaches += [(index, breach) for breach in steps.holding_finish(check)]
            continue
        call, outcome = event
        inspection = inspect_call(call, root, present, steps.created)
        breaches = inspection.breaches(check) + steps.holding_call(check, inspection)
        played.breaches += [(index, breach) for breach in breaches]
        played.timeouts += inspection.timeouts
        steps.call_ended([check], inspection, outcome)
        if outcome != FAILED or call.runs:
            steps.call_allowed(inspection)
            present.take_over(inspection.after)
    return played
