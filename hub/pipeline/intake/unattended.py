"""Scanning that nobody is watching: the schedule's, and the one before a review."""

from hub.home.clock import DAY, iso, now
from hub.home.paths import Home
from hub.home.progress import Progress, silently
from hub.home.settings import settings_or_defaults
from hub.home.text import counted, one_line
from hub.llm.models import Model, configured_model, describe
from hub.pipeline.intake.extract.run import extract
from hub.pipeline.intake.extract.unread import Unread, unread_turns
from hub.pipeline.intake.picking import capture_findings, rules_to_capture
from hub.pipeline.intake.scan import Selection, scan
from hub.pipeline.proposals.activity import record
from hub.store.database import Store
from hub.transcripts.ledger import open_ledger

_MOST_CALLS = 5
_OLDEST = 30 * DAY
_WORTH_A_CALL = 30  # turns
_PATIENCE = DAY / 2
_CALLED = "scheduled call"
_FAILED = "scheduled call with no usable answer"


def scan_linked(home: Home, progress: Progress = silently) -> int:
    """Capture the standing rules in linked projects' sessions, if that is on. Return how many."""
    if not settings_or_defaults(home)["brainPipeline.scanTranscripts"]:
        return 0
    selection = Selection(home, linked_only=True)
    found = scan(selection, progress=progress)
    has_model = configured_model(home, "findLessons") is not None
    return len(capture_findings(home, rules_to_capture(selection, found.findings, has_model=has_model)))


def extract_linked(store: Store) -> None:
    """Have the model that is named for it read linked projects' recent turns, and tell Activity."""
    model = configured_model(store.home, "findLessons")
    if model is None:
        return
    selection = Selection(store.home, linked_only=True, since=iso(now() - _OLDEST))
    unread = unread_turns(selection, most_calls=_MOST_CALLS)
    if _is_due(store.home, unread):
        _extract(store, model, unread)


def _is_due(home: Home, unread: Unread) -> bool:
    """Return whether to call the model now.

    A few turns wait for more, and a useless model rests, so that not every half hour costs a call.
    """
    if not unread.turns:
        return False
    with open_ledger(home) as ledger:
        called, failed = (abs(now() - (ledger.remarked_at(name) or 0)) < _PATIENCE for name in (_CALLED, _FAILED))
    return not failed and (len(unread.turns) >= _WORTH_A_CALL or not called)


def _extract(store: Store, model: Model, unread: Unread) -> None:
    account = one_line(unread.account(describe(model)).replace("\n", "; "))
    record(store, "scan", "schedule", f"Sending turns to find lessons. {account}.")
    result = extract(store, model, unread, wait=False)
    if result.was_answered:
        with open_ledger(store.home) as ledger:
            ledger.remark(_CALLED if result.read else _FAILED)
    outcome = f"{model.name} read {counted(result.read, 'turn')} and found {counted(len(result.findings), 'rule')}."
    record(store, "failure" if result.failures else "scan", "schedule", " ".join([outcome, *result.problems()]))
