"""Has a model word a proposal. Its wording stands beside the user's own, and it decides nothing."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, cast

from sqlmodel import col, select

from hub.clients.registry import EXAMPLE
from hub.errors import Refused
from hub.home.assets import GENERAL
from hub.home.clock import iso
from hub.home.paths import Home
from hub.home.progress import Progress, silently
from hub.home.projects import Place
from hub.home.text import folded
from hub.inbox.finders import MODEL, SCAN, finder_of
from hub.inbox.record import Capture
from hub.judge.rewording import Rewording, ask_class, reword_rule
from hub.language.wording import word_rule
from hub.llm.asking import is_resting
from hub.llm.models import Model, ModelFailed, configured_model
from hub.pipeline.proposals.actions import ADD, NEW_WORDING
from hub.pipeline.proposals.activity import record
from hub.pipeline.proposals.lifecycle import PENDING
from hub.pipeline.review.changes import Changes
from hub.pipeline.review.edit import Reworded, edit, require_editable
from hub.pipeline.review.views import ProposalView, get_proposal
from hub.store.database import Store, in_chunks
from hub.store.tables import Evidence

_MOST_AT_ONCE = 10  # each takes seconds; the rest can be reworded on demand


@dataclass
class _Answers:
    """What the wording and classifying models said, or why they did not."""

    model: str | None = None  # the one that gave `rewording`
    rewording: Rewording | None = None
    issue_class: str | None = None
    failure: ModelFailed | None = None


def reword_proposal(store: Store, proposal_id: str, *, actor: str, place: Place | None = None) -> ProposalView:
    """Reword a proposal on demand. If no model can, word it locally, and say why in `drafting.fallback`."""
    view = get_proposal(store, proposal_id, place=place)
    require_editable(view)
    if view.action not in NEW_WORDING:
        raise Refused("not_editable", f"A proposal to {view.action} has nothing to word.", "Approve or reject it.")
    return _reword(store, view, actor, place, on_demand=True)


def reword_if_configured(store: Store, proposal_id: str, *, actor: str, place: Place | None = None) -> ProposalView:
    """Reword a new note if a model is set, unless a model or a person has already worked on it."""
    view = get_proposal(store, proposal_id, place=place)
    if view.found_by == SCAN or not _is_untouched(view) or not _any_model(store.home):
        return view
    try:
        return _reword(store, view, actor, place, on_demand=False)
    except Refused:  # a person decided or edited it while the model was thinking
        return get_proposal(store, proposal_id, place=place)


def reword_stories(
    store: Store, proposal_ids: Sequence[str], *, actor: str, place: Place | None = None, progress: Progress = silently
) -> None:
    """Reword the new proposals that came from a story. Call it after generate, without the lock."""
    model = _any_model(store.home)
    if model is None:
        return
    chosen = _from_stories(store, proposal_ids)[:_MOST_AT_ONCE]
    for done, proposal_id in enumerate(chosen):
        progress(done, len(chosen))
        reword_if_configured(store, proposal_id, actor=actor, place=place)
        if is_resting(store.home, model):
            break


def _from_stories(store: Store, proposal_ids: Sequence[str]) -> list[str]:
    """Leave out scanned turns: unasked, transcripts go only to the model that was named for them."""
    stories = set()
    with store.reading() as session:
        for ids in in_chunks(proposal_ids):
            for row in session.exec(select(Evidence).where(col(Evidence.proposal_id).in_(ids))):
                if row.capture.get("story") and finder_of(cast(Capture, row.capture)) != SCAN:
                    stories.add(row.proposal_id)
    return [proposal_id for proposal_id in proposal_ids if proposal_id in stories]


def _is_untouched(view: ProposalView) -> bool:
    if view.status != PENDING or view.action != ADD or view.drafting.get("model"):
        return False
    return view.summary == word_rule(view.own_words).rule


def _any_model(home: Home) -> Model | None:
    return configured_model(home, "draftRule") or configured_model(home, "classifyIssue")


def _reword(store: Store, view: ProposalView, actor: str, place: Place | None, *, on_demand: bool) -> ProposalView:
    answers = _ask_for_wording(store.home, view, on_demand)
    _ask_for_class(store.home, view, answers)
    summary, reworded = _outcome(view, answers)
    edit(store, view.id, Changes(summary=summary), actor=actor, digest=view.digest, reworded=reworded, place=place)
    if answers.rewording:
        record(store, "drafted", actor, f"{answers.model} reworded {view.id}: {summary}", view.project)
    if answers.failure:
        message = f"{view.id} fell back to local judgement. {answers.failure.cause}"
        record(store, "model_fallback", actor, message, view.project)
    return get_proposal(store, view.id, place=place)


def _ask_for_wording(home: Home, view: ProposalView, on_demand: bool) -> _Answers:
    writer = configured_model(home, "draftRule")
    if writer is None:
        remedy = f"Name one, as in `chain config set modelOverrides.draftRule.model {EXAMPLE}`."
        missing = ModelFailed("no_model", "No rewording model is set", remedy)
        return _Answers(failure=missing if on_demand else None)
    try:
        rewording = reword_rule(home, writer, _material(view))
    except ModelFailed as error:
        return _Answers(failure=error)
    return _Answers(writer.name, rewording, rewording.issue_class)


def _ask_for_class(home: Home, view: ProposalView, answers: _Answers) -> None:
    classifier = configured_model(home, "classifyIssue")
    has_timed_out = answers.failure and answers.failure.code == "timeout"  # one is enough to wait for
    if classifier is None or has_timed_out:
        return
    try:
        answers.issue_class = ask_class(home, classifier, view.own_words or view.summary)
    except ModelFailed as error:
        unclassified = ModelFailed(error.code, "It was not classified by its model", error.remedy, error.cause)
        answers.failure = answers.failure or unclassified


def _outcome(view: ProposalView, answers: _Answers) -> tuple[str, Reworded]:
    """Return the new summary, and what is to be stored with it."""
    report: dict[str, Any] = {"at": iso(), "fallback": None, "fallback_code": None}
    if answers.failure:
        report |= {"fallback": str(answers.failure), "fallback_code": answers.failure.code}
    category = answers.issue_class if view.asset == str(GENERAL) else None  # a named asset is the better category
    summary = _worded_locally(view)
    is_still_raw = view.needs_rewording and summary == view.summary
    rewording = answers.rewording
    if rewording is None:
        return summary, Reworded(view.drafting | report, category=category, needs_rewording=is_still_raw)
    is_echo = folded(rewording.rule).rstrip(".") == folded(view.own_words).rstrip(".")  # as small models give
    if not is_echo:
        summary = rewording.rule
        is_still_raw = False
    report |= {"model": answers.model, "check": rewording.check, **rewording.scope.lists()}
    return summary, Reworded(report, answers.model, rewording.rationale, category, is_still_raw)


def _material(view: ProposalView) -> dict[str, str]:
    issue = view.own_words or view.summary
    material = {"issue": issue, "current wording": "" if view.summary == issue else view.summary}
    for name in ("event", "details", "excerpt"):
        values = [capture[name] for capture in view.evidence if capture.get(name)]
        material[name] = str(values[0]) if values else ""
    return material


def _worded_locally(view: ProposalView) -> str:
    """Turn a mistake into a rule, and leave anything else: "Ran the tests first" may tell of a success."""
    if view.found_by in (SCAN, MODEL) or view.status != PENDING:
        return view.summary
    is_mistake = any(capture["event"] in ("correction", "failure") for capture in view.evidence)
    return word_rule(view.summary).rule if is_mistake else view.summary
