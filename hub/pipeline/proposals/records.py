"""Finding proposals, their evidence and runs, and the bookkeeping that every change to them shares."""

import hashlib
from collections import defaultdict
from collections.abc import Mapping, Sequence

from sqlmodel import Session, col, func, select

from hub.errors import NotFound
from hub.home import layout
from hub.home.files import write_json
from hub.home.ids import pick_id
from hub.home.projects import Project
from hub.home.text import folded, name_key, storable
from hub.matching.scope import Scope
from hub.matching.scope_kinds import SCOPE_NAMES
from hub.pipeline.proposals.actions import ADD, UPDATE
from hub.pipeline.proposals.lifecycle import OPEN, chose_to_replace
from hub.store.database import Store, in_chunks
from hub.store.tables import Evidence, Proposal, Run


def find_proposal(session: Session, typed: str) -> Proposal:
    """Return the proposal with this id, or with the only id that starts so."""
    typed = normal_id(typed, "P")
    if found := session.get(Proposal, typed):
        return found
    starts_so = col(Proposal.id).startswith(typed, autoescape=True)
    candidates = list(session.exec(select(Proposal.id).where(starts_so).limit(11)))
    return session.get_one(Proposal, pick_id("proposal", typed, candidates))


def find_run(session: Session, run_id: str) -> Run:
    run = session.get(Run, storable(run_id))
    if run is None:
        raise NotFound("unknown_run", f"There is no run {run_id!r}.", "Activity lists the runs.")
    return run


def normal_id(typed: str, kind: str) -> str:
    """Spell an id as it is stored. People type it in any letter case, with or without its kind."""
    typed = storable(typed).strip().lower()
    if not typed:
        return ""
    return f"{kind}-" + typed.removeprefix(f"{kind.lower()}-")


def evidence_for(session: Session, proposals: Sequence[Proposal], most: int | None = None) -> dict[str, list[Evidence]]:
    """Return each proposal's evidence, oldest first; with `most`, no more than that of each."""
    found: defaultdict[str, list[Evidence]] = defaultdict(list)
    ordered = select(Evidence).order_by(col(Evidence.at), col(Evidence.capture_id))
    uncut = []
    for proposal in proposals:
        if most is not None and proposal.evidence_count > most:
            its_own = ordered.where(Evidence.proposal_id == proposal.id)
            found[proposal.id] = list(session.exec(its_own.limit(most)))
        else:
            uncut.append(proposal.id)
    for ids in in_chunks(uncut):
        for row in session.exec(ordered.where(col(Evidence.proposal_id).in_(ids))):
            found[row.proposal_id].append(row)
    return found


def scope_of(proposal: Proposal) -> Scope:
    return Scope.from_lists({name: getattr(proposal, name) for name in SCOPE_NAMES})


def set_scope(proposal: Proposal, lists: Mapping[str, list[str]]) -> None:
    """Replace the patterns of the kinds that `lists` names. Each kind has a column of its own."""
    for name, patterns in lists.items():
        setattr(proposal, name, patterns)


def next_number(session: Session) -> int:
    highest = session.exec(select(func.max(Proposal.number))).one()
    return (highest or 0) + 1


def tell_hooks(store: Store) -> None:
    """Write the number of open proposals to a file, since hooks cannot afford the database."""
    counting = select(func.count()).select_from(Proposal).where(col(Proposal.status).in_(OPEN))
    with store.reading() as session:
        waiting = session.exec(counting).one()
    write_json(layout.WAITING_COUNT.path(store.home), {"proposals": waiting})


def lesson_key(owner: str, text: str) -> str:
    return hashlib.sha256(f"{owner}\n{folded(text)}".encode()).hexdigest()[:16]


def wording_key(proposal: Proposal, project: Project | None) -> str:
    """Return the key that the proposal's present summary would have as a lesson of this project."""
    owner = owner_of(project, proposal.project_name, proposal.project_key)
    return lesson_key(owner, proposal.summary)


def follow_wording(proposal: Proposal, project: Project | None) -> None:
    """Set the keys of a proposal whose words or project may have changed.

    A captured lesson keeps the key of its first capture. A rule that is edited does not: its old words are no longer
    evidence for it.
    """
    key = wording_key(proposal, project)
    is_edited_rule = proposal.action == UPDATE and not chose_to_replace(proposal) and key != proposal.wording_key
    if is_edited_rule or not proposal.lesson_key or (proposal.origin == "manual" and proposal.action == ADD):
        proposal.lesson_key = key
    proposal.wording_key = key


def owner_of(project: Project | None, name: str | None, key: str | None) -> str:
    """Return what stands for the project in a lesson's key, preferring what every clone agrees on."""
    if project:
        return project.keys[-1] if project.keys else name_key(project.name)
    return key or name_key(name or "")


def summaries(store: Store, statuses: Sequence[str]) -> Sequence[tuple[str, str]]:
    """Return the id and summary of each proposal with one of these statuses."""
    query = select(Proposal.id, Proposal.summary).where(col(Proposal.status).in_(statuses))
    with store.reading() as session:
        return session.exec(query).all()
