"""The follow-up questions of a review. Each returns None if the reviewer backs out."""

from hub.checks.levels import LEVELS, REMIND
from hub.cli.output import say
from hub.cli.proposals import evidence_line, say_option
from hub.cli.review.prompts import agrees, ask, menu, read_answer
from hub.home.destinations import BY_ASSET, BY_FILE, DESTINATIONS
from hub.home.paths import Home
from hub.home.projects import list_projects
from hub.home.settings import settings_or_defaults
from hub.home.text import shorten
from hub.matching.scope_kinds import SCOPE_NAMES
from hub.pipeline.review.changes import Changes
from hub.pipeline.review.options import Option
from hub.pipeline.review.showing import is_on_card, quotes
from hub.pipeline.review.views import ProposalView

_COMMON_KINDS = SCOPE_NAMES[:2]  # every kind can be set in $EDITOR
_ANOTHER_PROJECT = "project"


def option_to_take(view: ProposalView, options: list[Option]) -> Option | None:
    """Settle on one of the options that share a key. It asks first unless the card showed it and it is harmless."""
    rules = {rule.id: f"{rule.id}: {shorten(rule.summary, 50)}" for rule in view.related}
    option = options[0] if len(options) == 1 else menu({each: rules[each.rule or ""] for each in options})
    if option is None:
        return None
    if option.removes or not is_on_card(view, option):
        say_option(view, option)
    elif not option.needs_global_confirmation:
        return option
    if option.needs_global_confirmation:
        say("This changes a file that agents read in every project.")
    return option if agrees("write this") else None


def new_wording(view: ProposalView) -> Changes:
    return Changes(summary=ask("Rule", view.summary) or None)


def new_place(home: Home, view: ProposalView) -> Changes | None:
    labels = {name: each.label.lower() for name, each in DESTINATIONS.items()}
    name = menu(labels | {_ANOTHER_PROJECT: "another project"})
    if name is None:
        return None
    if name == _ANOTHER_PROJECT:
        return _in_project(home, None)
    destination = DESTINATIONS[name]
    if destination.placed_by == BY_ASSET:
        slug = ask("Skill, workflow or rule", view.asset.partition("/")[2])
        return Changes(destination=destination.name, skill=slug) if slug else None
    if destination.placed_by == BY_FILE:
        file = _pick({file: file for file in settings_or_defaults(home)["globalFiles"]})
        return Changes(destination=destination.name, global_file=file) if file else None
    if view.project is None:
        return _in_project(home, destination.name)
    return Changes(destination=destination.name)


def _in_project(home: Home, destination: str | None) -> Changes | None:
    """Ask for a project. Those that share a name are offered by their ids."""
    linked = list_projects(home)
    names = [project.name for project in linked]
    chosen = _pick({each.id: each.name if names.count(each.name) == 1 else each.id for each in linked})
    return Changes(destination=destination, repo=chosen) if chosen else None


def new_scope(view: ProposalView) -> Changes | None:
    say("Agents get it only for these, such as src/** or npm install; with none, always.")
    shown = (view.applies_to or view.suggested_scope).lists()
    typed = {}
    for name in _COMMON_KINDS:
        answer = read_answer(f"{name.capitalize()}, with commas between", ", ".join(shown[name]))
        if answer is None:
            return None
        typed[name] = [pattern.strip() for pattern in answer.split(",")]
    has_breaches = view.check or any(typed["commands"])
    level = new_level(view.enforce) if has_breaches else REMIND.name
    return Changes(scope=typed, enforce=level)


def new_level(present: str) -> str:
    """Ask how firmly a rule is enforced. Enter and Escape leave it as it is."""
    labels = {name: f"{name}: {level.label.lower()}" for name, level in LEVELS.items()}
    return menu(labels, back=f"leave it at {present}") or present


def captures_to_split(view: ProposalView) -> list[str] | None:
    """Ask which grouped capture to split off. An empty list means all of them."""
    grouped = [quote for quote in quotes(view) if quote.is_grouped]
    for number, quote in enumerate(grouped, 1):
        say(f"  {number}  {evidence_line(quote)}")
    labels: dict[tuple[str, ...], str] = {(quote.capture["id"],): "split off" for quote in grouped}
    chosen = menu(labels | {(): "all"})
    return None if chosen is None else list(chosen)


def _pick(labels: dict[str, str]) -> str | None:
    if not labels:
        say("There is none to choose from.")
        return None
    return menu({value: shorten(label, 50) for value, label in labels.items()})
