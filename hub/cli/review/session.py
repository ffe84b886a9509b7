"""The queue in the terminal: one proposal at a time, one key for each decision."""

from collections import Counter, deque
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from rich.console import Console
from rich.text import Text

from hub.cli.display import say_table
from hub.cli.editor import changes_from_editor
from hub.cli.output import say, warn
from hub.cli.progress import progress_bar
from hub.cli.proposals import say_option, say_outcomes, say_proposal
from hub.cli.review.check_editor import CheckEditor
from hub.cli.review.legend import say_legend
from hub.cli.review.prompts import agrees, ask, choose, forget_typed, menu
from hub.cli.review.questions import captures_to_split, new_place, new_scope, new_wording, option_to_take
from hub.errors import HubError, Refused
from hub.home.destinations import HUB
from hub.home.projects import Place, locate
from hub.home.settings import settings_or_defaults
from hub.home.text import printable
from hub.knowledge.index import open_index
from hub.knowledge.learning import OWN_SOURCE
from hub.pipeline.destinations.linking import link_by_tag
from hub.pipeline.intake.drafting import draft_proposal
from hub.pipeline.intake.note import reworded_note
from hub.pipeline.intake.own_checks import edit_and_prove
from hub.pipeline.proposals.actions import NEW_WORDING
from hub.pipeline.proposals.activity import local_actor
from hub.pipeline.proposals.lifecycle import APPLIED, OPEN, REJECTED, word_for
from hub.pipeline.review import keys
from hub.pipeline.review.changes import Changes
from hub.pipeline.review.decisions import reject
from hub.pipeline.review.edit import suggested_changes
from hub.pipeline.review.options import MERGE, Option
from hub.pipeline.review.outcomes import conflict_after_undo
from hub.pipeline.review.showing import options_by_key
from hub.pipeline.review.split import split
from hub.pipeline.review.taking import take_back, take_option
from hub.pipeline.review.views import ProposalView, get_proposal
from hub.store.database import Store

_PAGE = 20


class _Action(NamedTuple):
    label: str
    run: Callable[[], object]
    only_shows: bool = False


class _Decision(NamedTuple):
    outcome: str
    after: ProposalView  # as the decision left it, which is what undo may take back


class Review:
    def __init__(self, store: Store, place: Place) -> None:
        self._store = store
        self._place = place
        self._actor = local_actor()
        self._queue: deque[str] = deque()
        self._decided: list[_Decision] = []

    def go_through(self, proposal_ids: Sequence[str]) -> None:
        self._queue.extend(proposal_ids)
        try:
            while self._step():
                pass
        finally:  # also after Ctrl-C: each decision was saved as it was made
            tally = Counter(decision.outcome for decision in self._decided)
            if tally:
                counts = ", ".join(f"{count} {outcome}" for outcome, count in tally.items())
                say(f"\n{counts}.")

    def _step(self) -> bool:
        """Show the next proposal and act on one key. Return False if the reviewer quits."""
        view = self._next()
        if view is None:
            say("\nNothing more to review.")
            return self._offer(self._other_actions())
        forget_typed()
        say()
        Console().rule(Text(self._heading(view)), align="left", style="dim")
        say_proposal(view, hints=False)
        say()
        default = next((option.key for option in view.options if option.is_default), None)
        return self._offer(self._actions_on(view) | self._other_actions(), default)

    def _heading(self, view: ProposalView) -> str:
        return printable(f"{view.project or 'Hub-wide'} · {len(self._queue):,} to review")

    def _offer(self, actions: dict[str, _Action], default: str | None = None) -> bool:
        """Offer the keys until one changes what is to be shown. Return False if the reviewer quits."""
        labels = {key: action.label for key, action in actions.items()}
        if default:
            labels[default] += " (Enter)"
        while True:
            key = choose(labels | {keys.HELP: "help", keys.BACK: "quit"}, enter=default)
            if key == keys.BACK:
                return False
            if key == keys.HELP:
                say_legend([*actions, keys.BACK])
                continue
            try:
                actions[key].run()
                if not actions[key].only_shows:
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

    def _actions_on(self, view: ProposalView) -> dict[str, _Action]:
        actions = {}
        if view.blocked_code == "project_not_linked":
            hub_wide = Changes(destination=HUB.name)
            actions[keys.LINK] = _Action(f"link {view.project}", lambda: self._link(view))
            actions[keys.HUB_WIDE] = _Action(f"hub-wide, in {view.asset}", lambda: self._edit(view, hub_wide))
        for key, options in options_by_key(view).items():
            actions[key] = _Action(options[0].label.lower(), partial(self._take, view, options))
        actions[keys.REJECT] = _Action("reject", lambda: self._reject(view, None))
        actions[keys.REJECT_WITH_REASON] = _Action("with a reason", lambda: self._reject(view, ask("Reason")))
        actions[keys.SKIP] = _Action("skip", self._queue.popleft)
        actions[keys.OPEN] = _Action("show all", lambda: self._show_all(view), only_shows=True)
        return actions | self._edits_of(view)

    def _edits_of(self, view: ProposalView) -> dict[str, _Action]:
        actions = {}
        if suggested := suggested_changes(view):
            actions[keys.ACCEPT_REACH] = _Action("accept the suggested reach", lambda: self._edit(view, suggested))
        if view.grouped:
            actions[keys.SPLIT] = _Action("split", lambda: self._split(view))
        if view.action in NEW_WORDING:
            actions[keys.EDIT] = _Action("edit", lambda: self._edit(view, new_wording(view)))
        if view.action in NEW_WORDING and not view.hand_written:
            if settings_or_defaults(self._store.home)["modelOverrides.draftRule.model"]:
                actions[keys.DRAFT] = _Action("reword with model", lambda: self._draft(view))
            actions[keys.EDIT_IN_EDITOR] = _Action("in $EDITOR", lambda: self._edit(view, changes_from_editor(view)))
            actions[keys.MOVE] = _Action("move", lambda: self._edit(view, new_place(self._store.home, view)))
            actions[keys.WHEN] = _Action("when it applies", lambda: self._edit(view, new_scope(view)))
            actions[keys.EDIT_CHECK] = _Action("edit check", lambda: self._edit(view, CheckEditor(view).changes()))
        return actions

    def _other_actions(self) -> dict[str, _Action]:
        actions = {}
        if self._decided:
            actions[keys.UNDO] = _Action("undo", self._undo)
        actions[keys.LEARNINGS] = _Action("past learnings", self._show_past, only_shows=True)
        actions[keys.NOTE] = _Action("note", self._note)
        return actions

    def _take(self, view: ProposalView, options: list[Option]) -> None:
        option = option_to_take(view, options)
        if option is None:
            return
        outcome = take_option(
            self._store,
            view.id,
            option.id,
            option.digest,
            actor=self._actor,
            confirm_global=option.needs_global_confirmation,
            place=self._place,
        )
        if option.kind == MERGE:
            say(f"✓ Merged as evidence for {option.rule}.")
        else:
            say_outcomes([outcome])
        self._remember(view.id, "merged" if option.kind == MERGE else APPLIED)

    def _remember(self, proposal_id: str, outcome: str) -> None:
        self._decided.append(_Decision(outcome, get_proposal(self._store, proposal_id, place=self._place)))

    def _show_all(self, view: ProposalView) -> None:
        say_proposal(view, diff=False, whole=True, hints=False)
        for option in view.options:
            say_option(view, option, whole=True)

    def _link(self, view: ProposalView) -> None:
        # Once it has been assigned to another project, its captures' key is no longer its own.
        own = (row for row in view.evidence if row.get("repo_hint", view.project) == view.project)
        key = next((row["project_key"] for row in own if row.get("project_key")), None)
        project = link_by_tag(self._store.home, view.project or "", key)
        say(f"✓ Linked {project.name}.")
        self._place = locate(self._store.home)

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

    def _draft(self, view: ProposalView) -> None:
        with progress_bar("Rewording"):
            draft_proposal(self._store, view.id, actor=self._actor, place=self._place)

    def _reject(self, view: ProposalView, reason: str | None) -> None:
        reject(self._store, view.id, reason, actor=self._actor, digest=view.digest)
        self._remember(view.id, REJECTED)
        say(f"✓ Rejected {view.id}.")

    def _undo(self) -> None:
        view = self._decided[-1].after
        take = partial(take_back, self._store, view.id, view.digest, actor=self._actor, place=self._place)
        try:
            take()
        except Refused as refusal:
            if refusal.code != "edited_by_hand":
                raise
            say(refusal.cause)
            if not agrees("remove it anyway"):
                return
            take(force=True)
        self._decided.pop()
        self._queue.appendleft(view.id)
        say(f"✓ Undid {view.id}.")
        if conflict := conflict_after_undo(self._store, view, self._place):
            warn(conflict)

    def _show_past(self) -> None:
        with open_index(self._store.home, place=self._place) as index:
            learnings = index.learnings(status="active", source=OWN_SOURCE)
        if not learnings:
            say("There are no learnings yet.")
        for start in range(0, len(learnings), _PAGE):
            if start and not menu({True: f"{len(learnings) - start:,} more"}):
                return
            page = learnings[start : start + _PAGE]
            say_table(("Id", "Project", "Rule"), ((one.id, one.project or "hub-wide", one.summary) for one in page))

    def _note(self) -> None:
        if text := ask("What went wrong"):
            view = reworded_note(self._store, text, self._place, {}, drafter=self._actor)
            self._queue.appendleft(view.id)
            say(f"✓ Noted as {view.id} ({word_for(view.status)}).")
