"""A proposal's options as a card arranges them: a tab for each outcome, with or without the suggested check."""

from dataclasses import dataclass

from hub.pipeline.assess.relations import Related
from hub.pipeline.review.options import ADOPT, APPROVE, KEEP_BOTH, MERGE, REPLACE, Option
from hub.pipeline.review.views import ProposalView
from hub.server.diffs import FileDiff, split_diff

# Each kind's title beside one related rule, and beside several, which are numbered.
_TITLES = {
    APPROVE: ("Add as new", "Add as new"),
    KEEP_BOTH: ("Keep both", "Keep both"),
    ADOPT: ("Use that rule", "Use rule {}"),
    MERGE: ("Merge", "Merge into {}"),
    REPLACE: ("Replace", "Replace {}"),
}


@dataclass(frozen=True)
class Shown:
    """An option, and its diff by file."""

    option: Option
    first: list[FileDiff]  # the files that agents load, and the note of a rule that goes if it has no line
    others: list[FileDiff]

    @property
    def files(self) -> list[FileDiff]:
        return self.first + self.others


@dataclass(frozen=True)
class Tab:
    title: str
    rule: Related | None
    variants: list[Shown]  # the one with the check is last

    @property
    def option(self) -> Option:
        return self.variants[0].option

    @property
    def first_files_differ(self) -> bool:
        return self.variants[0].first != self.variants[-1].first


def option_tabs(view: ProposalView) -> list[Tab]:
    """Return the tabs, those that remove a rule last."""
    alike: dict[tuple[str, str | None], list[Option]] = {}
    for option in sorted(view.options, key=lambda option: option.kind == REPLACE):
        alike.setdefault((option.kind, option.rule), []).append(option)
    return [_tab(view.related, options) for options in alike.values()]


def opening_tab(view: ProposalView, tabs: list[Tab]) -> Tab | None:
    """Return the tab to show first, which removes nothing. For a rule that is there already, it writes no second."""
    harmless = [tab for tab in tabs if not tab.option.removes]
    relations = {rule.relation for rule in view.related if rule.needs_choice}
    if relations == {"same"}:
        harmless.sort(key=lambda tab: not (tab.rule and tab.rule.needs_choice))
    return next(iter(harmless), None)


def plain_option(view: ProposalView) -> Option | None:
    """Return the option that a decision on many proposals takes: as proposed, with no check, and removing nothing."""
    for option in view.options:
        if option.kind == APPROVE and not (option.with_check or option.removes):
            return option
    return None


def _shown(option: Option) -> Shown:
    files = split_diff(option.diff)
    first = [file for file in files if file.is_instructions]
    if option.removes and not any(file.count("removed") for file in first):
        first += [file for file in files if file.count("removed")]
    return Shown(option, first, [file for file in files if file not in first])


def _tab(related: list[Related], options: list[Option]) -> Tab:
    rule = next((each for each in related if each.id == options[0].rule), None)
    title, numbered = _TITLES[options[0].kind]
    if len(related) > 1:
        title = numbered.format(related.index(rule) + 1 if rule else "")
    return Tab(title, rule, [_shown(option) for option in options])
