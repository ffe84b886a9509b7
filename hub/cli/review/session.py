"""The queue in the terminal: one proposal at a time, one key for each decision."""

from collections import Counter, deque
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from rich.console import Console

from hub.cli.display import say_table
from hub.cli.editor import changes_from_editor
from hub.cli.output import confirm, say, warn
from hub.cli.proposals import say_outcomes, say_proposal
from hub.cli.review.check_editor import CheckEditor
from hub.cli.review.keys import ask, choose
from hub.cli.review.questions import (
    adopting_label,
    approval_choices,
    captures_to_split,
    new_place,
    new_scope,
    new_wording,
    rule_to_adopt,
)
from hub.errors import HubError, Refused
from hub.home.destinations import HUB
from hub.home.projects import Place, locate
from hub.knowledge.index import open_index
from hub.knowledge.learning import OWN_SOURCE
from hub.pipeline.destinations.linking import link_by_tag
from hub.pipeline.intake.note import reworded_note
from hub.pipeline.intake.own_checks import edit_and_prove
from hub.pipeline.proposals.actions import NEW_WORDING
from hub.pipeline.proposals.activity import local_actor
from hub.pipeline.proposals.lifecycle import APPLIED, APPROVE, OPEN, REJECTED, word_for
from hub.pipeline.review.changes import Changes
from hub.pipeline.review.check_words import offered_check
from hub.pipeline.review.decisions import approve, reject, reopen
from hub.pipeline.review.edit import suggested_changes
from hub.pipeline.review.merge import merge
from hub.pipeline.review.on_file import ADOPT
from hub.pipeline.review.split import split
from hub.pipeline.review.views import ProposalView, get_proposal
from hub.pipeline.write.apply import apply
from hub.pipeline.write.undo import undo
from hub.store.database import Store

_PAGE = 20


class _Action(NamedTuple):
    label: str
    run: Callable[[], object]


class Review:
    def __init__(self, store: Store, place: Place) -> None:
        self._store = store
        self._place = place
        self._actor = local_actor()
        self._queue: deque[str] = deque()
        self._decided: list[tuple[str, str]] = []  # the proposal and what became of it, for undo

    def go_through(self, proposal_ids: Sequence[str]) -> None:
        self._queue.extend(proposal_ids)
        try:
            while self._step():
                pass
        finally:  # also after Ctrl-C: each decision was saved as it was made
            tally = Counter(outcome for _, outcome in self._decided)
            if tally:
                counts = ", ".join(f"{count} {outcome}" for outcome, count in tally.items())
                say(f"\n{counts}.")

    def _step(self) -> bool:
        """Show the next proposal and act on one key. Return False if the reviewer quits."""
        view = self._next()
        if view is None:
            say("\nNothing more to review.")
            return self._offer(self._other_actions())
        say()
        Console().rule(f"{len(self._queue):,} to review", align="left", style="dim")
        say_proposal(view, hints=False)
        say()
        return self._offer(self._actions_on(view) | self._other_actions())

    def _offer(self, actions: dict[str, _Action]) -> bool:
        """Offer the keys until one changes what is to be shown. Return False if the reviewer quits."""
        labels = {key: action.label for key, action in actions.items()}
        while True:
            key = choose(labels | {"q": "quit"})
            if key == "q":
                return False
            try:
                actions[key].run()
                if key != "p":
                    return True
            except HubError as error:
                warn(str(error))
                if error.code in ("outdated_digest", "already_decided"):
                    return True

    def _next(self) -> ProposalView | None:
        while self._queue:
            view = get_proposal(self._store, self._queue[0], place=self._place)
            if view.status in OPEN:
                return view
            self._queue.popleft()
        return None

    def _approvals(self, view: ProposalView) -> dict[str, _Action]:
        actions = {}
        if offer := next((each for each in view.choices if each.choice == ADOPT), None):
            actions["f"] = _Action(adopting_label(offer), lambda: self._adopt(view))
        actions["a"] = _Action("approve and apply", lambda: self._approve(view))
        if offered_check(view):
            actions["c"] = _Action("approve with check", lambda: self._approve(view, with_check=True))
        return actions

    def _actions_on(self, view: ProposalView) -> dict[str, _Action]:
        actions = self._approvals(view)
        if view.blocked_code == "project_not_linked":
            actions["l"] = _Action(f"link {view.project}", lambda: self._link(view))
        if any(rule.relation != "conflict" and rule.kind in ("learning", "proposal") for rule in view.related):
            actions["j"] = _Action("merge as evidence", lambda: self._merge(view))
        if suggested := suggested_changes(view):
            actions["y"] = _Action("accept the suggested reach", lambda: self._edit(view, suggested))
        if view.grouped:
            actions["x"] = _Action("split", lambda: self._split(view))
        if view.action in NEW_WORDING:
            actions["e"] = _Action("edit", lambda: self._edit(view, new_wording(view)))
        if view.action in NEW_WORDING and not view.hand_written:
            actions["E"] = _Action("in $EDITOR", lambda: self._edit(view, changes_from_editor(view)))
            actions["m"] = _Action("move", lambda: self._edit(view, new_place(self._store.home, view)))
            actions["w"] = _Action("when", lambda: self._edit(view, new_scope(view)))
            actions["k"] = _Action("edit check", lambda: self._edit(view, CheckEditor(view).changes()))
        actions["r"] = _Action("reject", lambda: self._reject(view, None))
        actions["R"] = _Action("with a reason", lambda: self._reject(view, ask("Reason")))
        actions["s"] = _Action("skip", self._queue.popleft)
        return actions

    def _other_actions(self) -> dict[str, _Action]:
        actions = {}
        if self._decided:
            actions["u"] = _Action("undo", self._undo)
        actions["p"] = _Action("past learnings", self._show_past)
        actions["n"] = _Action("note", self._note)
        return actions

    def _approve(self, view: ProposalView, *, with_check: bool = False) -> None:
        if view.blocked_code == "project_not_linked":
            say(f"Project {view.project} is not linked yet.")
            key = choose({"l": "link it and go on", "h": f"hub-wide, in {view.asset}", "q": "back"})
            if key == "h":
                self._edit(view, Changes(destination=HUB.name))  # it is shown again, with its new diff
            if key != "l":
                return
            self._link(view)
            linked = get_proposal(self._store, view.id, place=self._place)
            if (linked.digest, linked.digest_with_check) != (view.digest, view.digest_with_check):
                return  # linking changed where it goes, so it is shown again
            view = linked
        if view.blocked:
            raise Refused(view.blocked_code or "blocked", view.blocked, "")
        if view.status in APPROVE.sources:
            choices = approval_choices(view)
            if choices is None:
                return
            digest = view.digest_with_check if with_check else view.digest
            self._decide(view, **{"digest": digest, "with_check": with_check} | choices)
        self._apply(view)

    def _adopt(self, view: ProposalView) -> None:
        if offer := rule_to_adopt(view):
            self._decide(view, digest=offer.digest, adopt=offer.rule, with_check=offer.with_check)
            self._apply(view)

    def _decide(self, view: ProposalView, **choices: Any) -> None:
        try:
            approve(self._store, view.id, actor=self._actor, place=self._place, **choices)
        except Refused as refusal:
            if refusal.code != "edited_by_hand" or not confirm(f"{refusal.cause}\nRemove it anyway?"):
                raise
            approve(self._store, view.id, actor=self._actor, place=self._place, force=True, **choices)

    def _apply(self, view: ProposalView) -> None:
        result = apply(self._store, [view.id], actor=self._actor, place=self._place)
        say_outcomes(result.outcomes)
        if result.applied:
            self._decided.append((view.id, APPLIED))

    def _link(self, view: ProposalView) -> None:
        # Once it has been assigned to another project, its captures' key is no longer its own.
        own = (row for row in view.evidence if row.get("repo_hint", view.project) == view.project)
        key = next((row["project_key"] for row in own if row.get("project_key")), None)
        project = link_by_tag(self._store.home, view.project or "", key)
        say(f"✓ Linked {project.name}.")
        self._place = locate(self._store.home)

    def _merge(self, view: ProposalView) -> None:
        holder = merge(self._store, view.id, actor=self._actor, digest=view.digest, place=self._place)
        say("✓ Merged as evidence.")
        if holder == view.id:
            self._decided.append((view.id, APPLIED))

    def _split(self, view: ProposalView) -> None:
        captures = captures_to_split(view)
        if captures is None:
            return
        made = split(self._store, view.id, captures, actor=self._actor, digest=view.digest, place=self._place)
        for position, proposal_id in enumerate(made, 1):  # straight after the one that they came from
            self._queue.insert(position, proposal_id)
        say(f"✓ Split off {', '.join(made)}.")

    def _edit(self, view: ProposalView, changes: Changes | None) -> None:
        if changes:
            edit_and_prove(self._store, view.id, changes, actor=self._actor, digest=view.digest, place=self._place)

    def _reject(self, view: ProposalView, reason: str | None) -> None:
        reject(self._store, view.id, reason, actor=self._actor, digest=view.digest)
        self._decided.append((view.id, REJECTED))
        say(f"✓ Rejected {view.id}.")

    def _undo(self) -> None:
        proposal_id, outcome = self._decided[-1]
        if outcome == APPLIED:
            undo(self._store, proposal_id, actor=self._actor, place=self._place)
        reopen(self._store, proposal_id, actor=self._actor)
        self._decided.pop()
        self._queue.appendleft(proposal_id)
        say(f"✓ Undid {proposal_id}.")

    def _show_past(self) -> None:
        with open_index(self._store.home, place=self._place) as index:
            learnings = index.learnings(status="active", source=OWN_SOURCE)
        if not learnings:
            say("There are no learnings yet.")
        for start in range(0, len(learnings), _PAGE):
            if start and choose({"p": f"{len(learnings) - start:,} more", "q": "back"}) == "q":
                return
            page = learnings[start : start + _PAGE]
            say_table(("Id", "Project", "Rule"), ((one.id, one.project or "hub-wide", one.summary) for one in page))

    def _note(self) -> None:
        if text := ask("What went wrong"):
            view = reworded_note(self._store, text, self._place, {}, drafter=self._actor)
            self._queue.appendleft(view.id)
            say(f"✓ Noted as {view.id} ({word_for(view.status)}).")
