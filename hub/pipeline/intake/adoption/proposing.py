"""Adopt: proposes the hand-written rules to which Chain can add a check, or reach to more clients."""

import shlex
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from sqlmodel import Session, col, select

from hub.clients.registry import CLIENTS, SHARED_INSTRUCTIONS, instruction_names
from hub.clients.rule_files import ON_REQUEST
from hub.delivery.unreached import ClientsInUse
from hub.errors import HubError, Refused
from hub.home.ids import new_id
from hub.home.progress import Progress, silently
from hub.home.projects import Place, Project
from hub.home.text import counted, folded
from hub.knowledge.learning import OWN_SOURCE
from hub.knowledge.on_file.cues import is_firm
from hub.knowledge.on_file.finding import OnFile, rules_on_file
from hub.knowledge.on_file.rule import WrittenRule
from hub.knowledge.on_file.standing_alone import is_a_step
from hub.llm.models import Model
from hub.pipeline.assess.assessment import judge_wording
from hub.pipeline.intake.adoption.following import follow_hand_edits
from hub.pipeline.intake.adoption.suggesting import Suggestions, suggest_for_rules
from hub.pipeline.intake.check_trial import prove_standing
from hub.pipeline.intake.teamwork import serves_a_team
from hub.pipeline.intake.trial.history import History
from hub.pipeline.intake.trial.past import Past
from hub.pipeline.intake.trial.verdict import Clauses
from hub.pipeline.proposals import lifecycle
from hub.pipeline.proposals.activity import log
from hub.pipeline.proposals.records import next_number, tell_hooks, wording_key
from hub.pipeline.proposals.snapshot import Snapshot, snapshot
from hub.pipeline.review.adopting import ADOPTION, take_over
from hub.pipeline.review.suggestions import suggest
from hub.pipeline.write.journal import pipeline_lock
from hub.store.database import Store
from hub.store.tables import Proposal

# How many adoptions may wait in a project before one more is held back, by what that one would add.
_ROOM_FOR_A_CHECK = 20
_ROOM_FOR_REACH = 10
_SHORT_RULE = 200  # characters
_RANK_OF_A_BREACH = 4  # that of a correction


@dataclass
class Adoption:
    files: list[str]
    rules: int  # how many were read
    proposal_ids: list[str] = field(default_factory=list)  # the new ones, and those that gained a check; best first
    followed_ids: list[str] = field(default_factory=list)  # proposals to follow a hand edit
    held_back: int = 0  # rules to which Chain could add something, for which there was no room
    asked: int = 0  # rules on which the model answered
    unasked: int = 0  # rules that it is still to see
    shortcut: str | None = None  # what would reach a client better than adopting rule by rule
    on_request: list[str] = field(default_factory=list)  # files that were passed over, since they hold only at times
    problems: list[str] = field(default_factory=list)

    def account(self) -> list[str]:
        """Say what was read and what came of it."""
        if not self.files:
            return [f"No instruction file was found here, such as {', '.join(instruction_names())} or a rule file."]
        read = f"Read {counted(self.rules, 'rule')} in {counted(len(self.files), 'file')}"
        if self.proposal_ids:
            lines = [f"{read}, and proposed {len(self.proposal_ids):,}."]
        else:
            lines = [f"{read}, and found nothing new to propose."]
        if self.followed_ids:
            lines.append(
                f"{counted(len(self.followed_ids), 'adopted rule')} changed by hand; Chain proposes to follow."
            )
        if self.held_back:
            lines.append(f"{self.held_back:,} more can be proposed once the waiting ones are decided.")
        if self.shortcut:
            lines.append(self.shortcut)
        if self.on_request:
            passed_over = f"Passed over {counted(len(self.on_request), 'file')} that agents load only on request."
            command = f"chain adopt {shlex.quote(self.on_request[0])}"
            lines.append(f"{passed_over} If one holds all the time, name it: `{command}`.")
        if self.unasked:
            lines.append(f"The model has yet to see {counted(self.unasked, 'rule')}.")
        return lines


@dataclass
class _Candidate:
    rule: WrittenRule  # with the scopes of all its copies
    reach: list[str]  # the clients that load no copy of it
    proof: dict[str, Any] = field(default_factory=dict)  # of its check, if it has one

    @property
    def rank(self) -> int:
        if self.proof:
            return 2 + bool(self.proof["fired"]) + _RANK_OF_A_BREACH * int(self.proof["recent"])
        return int(bool(self.reach) and _stands_alone(self.rule))

    def order(self) -> tuple[int, bool, int]:
        """Sort the most broken first, and of equals the firm and the short."""
        return -self.rank, not is_firm(self.rule.text), len(self.rule.text) // _SHORT_RULE

    def fits(self, waiting: int) -> bool:
        return waiting < (_ROOM_FOR_A_CHECK if self.proof else _ROOM_FOR_REACH)


def _stands_alone(rule: WrittenRule) -> bool:
    """Return whether a rule makes sense to an agent that is told nothing else of its file."""
    if rule.is_managed:
        return False  # another tool's block is about that tool
    if rule.text.endswith((":", "e.g.")):
        return False
    return is_firm(rule.text) or not is_a_step(rule)


def adoptable(now: Snapshot, project: Project, files: Sequence[str] = ()) -> tuple[str, OnFile]:
    """Return the project's checkout and its rules. On a team's hub, its operator's private ones are left out."""
    root = now.checkout(project)
    if root is None:
        cause = f"No checkout of {project.name} is known on this machine."
        raise Refused("no_checkout", cause, "Run `chain adopt` in one.")
    found = rules_on_file(root, files) if files else now.on_file(root)
    if serves_a_team(now.home):
        statements = [rule for rule in found.statements if not rule.is_private]
        found = replace(found, statements=statements, files=[file for file in found.files if not file.is_private])
    return root, found


def adopt(
    store: Store,
    project: Project,
    *,
    actor: str,
    files: Sequence[str] = (),
    every: bool = False,
    model: Model | None = None,
    most_calls: int | None = None,
    place: Place | None = None,
    progress: Progress = silently,
) -> Adoption:
    """Propose the project's rules that have not been proposed before; with `every`, whatever Chain adds to them."""
    with snapshot(store, place) as now:
        root, found = adoptable(now, project, files)
        result = Adoption([each.file for each in found.files], len(found.rules))
        result.followed_ids = follow_hand_edits(now, project)
        rules = open_rules(now, project, found.rules)
        # A release checklist's "Never commit" is no rule for every day. Naming its file says that it is.
        occasional = set() if files else {rule for rule in rules if rule.loading == ON_REQUEST}
        if not every:
            result.on_request = sorted({rule.file for rule in occasional})
            rules = [rule for rule in rules if rule not in occasional]
        candidates = _candidates(root, now.on_file(root), rules)
        to_check = [each.rule for each in candidates if each.rule not in occasional]
        suggestions = suggest_for_rules(store.home, to_check, _known_clauses(now, project), model, most_calls, progress)
        _prove(History(Past(store), project.name, project.id, root), candidates, suggestions)
        result.asked, result.unasked = suggestions.asked, suggestions.unasked
        result.problems = [*found.problems, *suggestions.problems]
        wanted = [each for each in candidates if every or each.rank]
        wanted.sort(key=_Candidate.order)
        result.shortcut = _shortcut(wanted)
        with pipeline_lock(store), store.writing() as session:
            _withdraw_reached(session, project, candidates)
            _propose(now, session, project, wanted, result, every=every)
            if result.proposal_ids:
                log(session, "adopt", actor, f"{project.name}: {result.account()[0]}")
    tell_hooks(store)
    return result


def open_rules(now: Snapshot, project: Project, rules: Sequence[WrittenRule]) -> list[WrittenRule]:
    """Return the rules that Chain has not had its say on: the new ones, and those that wait with no check."""
    settled = set()
    for learning in now.index.learnings(project=project.id, source=OWN_SOURCE):
        if learning.adopted_text or learning.status == "active":
            settled.add(folded(learning.adopted_text or learning.summary))
    with now.store.reading() as session:
        for text, proposal in _earlier(session, project).items():
            if not _wants_a_check(proposal):
                settled.add(text)
    return [rule for rule in rules if folded(rule.text) not in settled]


def _known_clauses(now: Snapshot, project: Project) -> Clauses:
    """Return the clauses that are in force in the project, and those of adoptions that wait or were rejected."""
    learnings = now.index.learnings(status="active", project=project.id, source=OWN_SOURCE)
    clauses = [clause for learning in learnings for clause in learning.check]
    with now.store.reading() as session:
        for proposal in _earlier(session, project).values():
            if proposal.status in (*lifecycle.OPEN, lifecycle.REJECTED):
                clauses += proposal.check or proposal.suggested_check or []
    return clauses


def _earlier(session: Session, project: Project) -> dict[str, Proposal]:
    """Return the project's proposals that adopt a rule, whatever became of them, by that rule's folded words."""
    ours = select(Proposal).where(col(Proposal.project_id).in_(project.ids)).order_by(col(Proposal.number))
    return {folded(proposal.adopts["text"]): proposal for proposal in session.exec(ours) if proposal.adopts}


def _is_waiting(proposal: Proposal) -> bool:
    return proposal.origin == ADOPTION and proposal.status == lifecycle.PENDING


def _wants_a_check(proposal: Proposal) -> bool:
    return _is_waiting(proposal) and not (proposal.check or proposal.suggested_check)


def _candidates(root: str, on_file: OnFile, rules: Sequence[WrittenRule]) -> list[_Candidate]:
    """Return one for each wording. Of several copies, the one that most clients load stands for all."""
    copies: defaultdict[str, list[WrittenRule]] = defaultdict(list)
    clients = ClientsInUse(root)
    for rule in rules:
        copies[folded(rule.text)].append(rule)
    candidates = []
    for same in copies.values():
        lacking = {rule: clients.without(rule) for rule in same}
        best = min(same, key=lambda rule: (*_narrowness(rule), len(lacking[rule])))
        alike = [rule for rule in same if rule.paths == best.paths]
        reach = [client for client in lacking[best] if all(client in lacking[rule] for rule in alike)]
        candidates.append(_Candidate(on_file.with_copies(best), reach))
    return candidates


def _narrowness(rule: WrittenRule) -> tuple[bool, bool, bool]:
    return rule.loading == ON_REQUEST, rule.is_private, bool(rule.paths)


def _prove(history: History, candidates: list[_Candidate], suggestions: Suggestions) -> None:
    for candidate in candidates:
        if candidate.rule in suggestions.checks:
            clauses, by = suggestions.checks[candidate.rule]
            candidate.proof = prove_standing(history, candidate.rule.text, clauses, by)


def _shortcut(wanted: list[_Candidate]) -> str | None:
    """Name the file of which a client misses so much that it had better load it."""
    shared = [each for each in wanted if not (each.rule.paths or each.rule.is_private)]
    missed = Counter((client, each.rule.file) for each in shared for client in each.reach)
    for (client, file), count in missed.most_common(1):
        if count > _ROOM_FOR_REACH:
            misses = f"{CLIENTS[client].title} misses {count:,} rules of {file}."
            return f"{misses} {_way_to_load(client, file)}"
    return None


def _way_to_load(client: str, file: str) -> str:
    """The clients that have an instruction file of their own follow imports in it, and the others follow none."""
    if own := CLIENTS[client].instruction_files:
        return f"The line `@{file}` in {own[0]} would bring them all."
    return f"It reads {SHARED_INSTRUCTIONS}: move them there, and they all reach it."


def _withdraw_reached(session: Session, project: Project, candidates: list[_Candidate]) -> None:
    """Drop what was proposed only for the sake of clients that now load the rule by themselves."""
    earlier = _earlier(session, project)
    for candidate in candidates:
        known = earlier.get(folded(candidate.rule.text))
        is_needless = known and known.adopts.get("reach") and not (candidate.reach or candidate.proof)
        if known and is_needless and _wants_a_check(known) and not known.evidence_count:
            session.delete(known)


def _propose(
    now: Snapshot, session: Session, project: Project, wanted: list[_Candidate], result: Adoption, *, every: bool
) -> None:
    earlier = _earlier(session, project)  # again, since another run may have been quicker
    waiting = sum(map(_is_waiting, earlier.values()))
    number = next_number(session)
    made: list[Proposal] = []
    for candidate in wanted:
        if known := earlier.get(folded(candidate.rule.text)):
            if candidate.proof and _wants_a_check(known):
                _give_check(known, candidate)
                result.proposal_ids.append(known.id)
        elif not (every or candidate.fits(waiting + len(made))):
            result.held_back += 1
        elif proposal := _proposal(project, candidate, number + len(made), result.problems):
            made.append(proposal)
            result.proposal_ids.append(proposal.id)
    session.add_all(judge_wording(now, session, made))


def _proposal(project: Project, candidate: _Candidate, number: int, problems: list[str]) -> Proposal | None:
    proposal = Proposal(
        id=new_id("P"),
        learning_id=new_id("L"),
        number=number,
        origin=ADOPTION,
        summary="",
        project_id=project.id,
        project_name=project.name,
        project_key=project.keys[-1] if project.keys else None,
        paths=list(candidate.rule.paths),
        rank=candidate.rank,
    )
    try:
        take_over(proposal, candidate.rule)
    except HubError as error:
        problems.append(f"{candidate.rule.id} was left out. {error.cause}")
        return None
    proposal.adopts = proposal.adopts | {"reach": candidate.reach}
    proposal.own_words = proposal.summary
    proposal.lesson_key = proposal.wording_key = wording_key(proposal, project)
    if candidate.proof:
        _give_check(proposal, candidate)
    return proposal


def _give_check(proposal: Proposal, candidate: _Candidate) -> None:
    suggest(proposal, candidate.proof["clauses"], candidate.proof)
    proposal.rank = max(proposal.rank, candidate.rank)
