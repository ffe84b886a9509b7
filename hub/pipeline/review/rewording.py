"""Has a model word a proposal. What it writes is a draft beside the user's words; it decides nothing."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any, cast

from sqlmodel import col, select

from hub.errors import Refused
from hub.home.assets import GENERAL
from hub.home.clock import iso
from hub.home.paths import Home
from hub.home.progress import Progress, silently
from hub.home.projects import Place
from hub.home.text import folded
from hub.inbox.finders import MODEL, SCAN, finder_of
from hub.inbox.record import Capture
from hub.judge.rewording import ask_class, draft_rule
from hub.language.wording import word_rule
from hub.llm.asking import is_resting
from hub.llm.models import Model, ModelFailed, configured_model
from hub.pipeline.proposals.activity import record
from hub.pipeline.review.edit import Changes, ModelDraft, edit
from hub.pipeline.review.views import ProposalView, get_proposal
from hub.store.database import Store, in_chunks
from hub.store.tables import OPEN, Evidence

_MOST_AT_ONCE = 10  # each takes seconds; the rest can be drafted on demand


def draft_proposal(store: Store, proposal_id: str, *, actor: str, place: Place | None = None) -> ProposalView:
    """With no model, or one that fails, it is worded locally, and `drafting.fallback` says why."""
    view = get_proposal(store, proposal_id, place=place)
    if view.status not in OPEN:
        remedy = f"`chain {'undo' if view.status == 'applied' else 'reopen'} {view.id}` comes first."
        raise Refused("already_decided", f"Proposal {view.id} is already {view.status}.", remedy)
    if view.action not in ("add", "update"):
        raise Refused("not_editable", f"A proposal to {view.action} has nothing to word.", "Approve or reject it.")
    return _draft(store, view, actor, place, on_demand=True)


def draft_if_configured(store: Store, proposal_id: str, *, actor: str, place: Place | None = None) -> ProposalView:
    """For a new note. It leaves alone a proposal that a model or a person has already worked on."""
    view = get_proposal(store, proposal_id, place=place)
    untouched = view.status == "draft" and view.action == "add" and view.summary == word_rule(view.own_words).rule
    if view.found_by == SCAN or not (untouched and not view.drafting.get("model") and _any_model(store.home)):
        return view
    try:
        return _draft(store, view, actor, place, on_demand=False)
    except Refused:  # a person decided or edited it while the model was thinking
        return get_proposal(store, proposal_id, place=place)


def draft_stories(
    store: Store, proposal_ids: Sequence[str], *, actor: str, place: Place | None = None, progress: Progress = silently
) -> None:
    """After generate: drafts the new proposals that came from a story. Call it without the lock.

    A scanned turn is left alone: unasked, transcripts go only to the model that was named for them.
    """
    if not (model := _any_model(store.home)):
        return
    stories: set[str] = set()
    with store.reading() as session:
        for ids in in_chunks(list(proposal_ids)):
            rows = session.exec(select(Evidence).where(col(Evidence.proposal_id).in_(ids))).all()
            rows = [row for row in rows if finder_of(cast(Capture, row.capture)) != SCAN]
            stories |= {row.proposal_id for row in rows if row.capture.get("story")}
    chosen = [proposal_id for proposal_id in proposal_ids if proposal_id in stories][:_MOST_AT_ONCE]
    for done, proposal_id in enumerate(chosen):
        progress(done, len(chosen))
        draft_if_configured(store, proposal_id, actor=actor, place=place)
        if is_resting(store.home, model):
            break


def _any_model(home: Home) -> Model | None:
    return configured_model(home, "draftRule") or configured_model(home, "classifyIssue")


def _draft(store: Store, view: ProposalView, actor: str, place: Place | None, *, on_demand: bool) -> ProposalView:
    writer, classifier = (configured_model(store.home, job) for job in ("draftRule", "classifyIssue"))
    drafted, issue_class, failure = None, None, None
    try:
        if writer:
            drafted = draft_rule(store.home, writer, _material(view))
            issue_class = drafted.issue_class
        elif on_demand:
            remedy = "Name one, as in `chain config set modelOverrides.draftRule.model claude`."
            failure = ModelFailed("no_model", "No drafting model is set", remedy)
    except ModelFailed as error:
        failure = error
    try:
        # One time-out is enough to wait for.
        if classifier and not (failure and failure.code == "timeout"):
            issue_class = ask_class(store.home, classifier, view.own_words or view.summary)
    except ModelFailed as error:
        failure = failure or ModelFailed(error.code, "It was not classified by its model", error.remedy, error.cause)

    outcome: dict[str, Any] = {
        "at": iso(),
        "fallback": failure and str(failure),
        "fallback_code": failure and failure.code,
    }
    category = issue_class if view.asset == str(GENERAL) else None  # a named asset is the better category
    summary = _worded_locally(view)
    still_raw = view.needs_rewording and summary == view.summary
    if writer and drafted:
        outcome |= {"model": writer.name} | {name: list(items) for name, items in asdict(drafted.scope).items()}
        echoed = folded(drafted.rule).rstrip(".") == folded(view.own_words).rstrip(".")  # as small models do
        summary = summary if echoed else drafted.rule
        draft = ModelDraft(outcome, writer.name, drafted.rationale, category, still_raw and echoed)
    else:
        draft = ModelDraft(view.drafting | outcome, category=category, needs_rewording=still_raw)
    edit(store, view.id, Changes(summary=summary), actor=actor, digest=view.digest, drafted=draft, place=place)
    if drafted:
        record(store, "drafted", actor, f"{draft.model} reworded {view.id}: {summary}", view.project)
    if failure:
        record(store, "model_fallback", actor, f"{view.id} fell back to local judgement. {failure.cause}", view.project)
    return get_proposal(store, view.id, place=place)


def _material(view: ProposalView) -> dict[str, str]:
    issue = view.own_words or view.summary
    material = {"issue": issue, "current wording": "" if view.summary == issue else view.summary}
    for name in ("event", "details", "excerpt"):
        material[name] = next((str(capture[name]) for capture in view.evidence if capture.get(name)), "")
    return material


def _worded_locally(view: ProposalView) -> str:
    """Only a mistake is turned round: "Ran the tests first" may tell of a success."""
    if view.found_by in (SCAN, MODEL):
        return view.summary
    is_mistake = any(capture["event"] in ("correction", "failure") for capture in view.evidence)
    return word_rule(view.summary).rule if is_mistake and view.status == "draft" else view.summary
