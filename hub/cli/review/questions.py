"""The follow-up questions of a review. Each returns None if the reviewer backs out."""

from collections.abc import Sequence
from typing import Any

from hub.checks.levels import LEVELS, REMIND
from hub.cli.output import say
from hub.cli.proposals import evidence_line, say_preview
from hub.cli.review.keys import ask, choose
from hub.home.destinations import BY_ASSET, BY_FILE, DESTINATIONS
from hub.home.paths import Home
from hub.home.projects import list_projects
from hub.home.settings import settings_or_defaults
from hub.home.text import shorten
from hub.matching.scope_kinds import SCOPE_NAMES
from hub.pipeline.assess.relations import Related
from hub.pipeline.review.changes import Changes
from hub.pipeline.review.on_file import ADOPT, REPLACE, Preview
from hub.pipeline.review.showing import preview_of, quotes
from hub.pipeline.review.views import ProposalView

_BACK = {"q": "back"}
_COMMON_KINDS = SCOPE_NAMES[:2]  # every kind can be set in $EDITOR


def approval_choices(view: ProposalView) -> dict[str, Any] | None:
    """Ask what approval needs beyond a yes: what becomes of a related rule, and the global confirmation."""
    choices: dict[str, Any] = {}
    if view.needs_choice:
        chosen = _choice_beside(view, next(rule for rule in view.related if rule.needs_choice))
        if chosen is None:
            return None
        choices = chosen
    if view.needs_global_confirmation:
        say(f"Agents read {view.target_path} in every project.")
        if choose({"y": "write it there", "n": "back"}) == "n":
            return None
        choices["confirm_global"] = True
    return choices


def _choice_beside(view: ProposalView, rule: Related) -> dict[str, Any] | None:
    relation = "conflicts with" if rule.relation == "conflict" else "says the same as"
    place = f" {rule.file} line {rule.line}" if rule.line else ""
    say(f"It {relation}{place}: {rule.summary}")
    adopting = preview_of(view, ADOPT, rule.id)
    can_adopt = {"f": adopting_label(adopting)} if adopting else {}
    replacing = preview_of(view, REPLACE, rule.id)
    can_replace = {"r": "replace that rule"} if replacing or rule.kind == "learning" else {}
    key = choose(can_adopt | {"k": "keep both"} | can_replace | _BACK)
    if key == "f" and adopting and _agrees_to(adopting):
        return {"adopt": rule.id, "with_check": adopting.with_check, "digest": adopting.digest}
    if key == "r" and (replacing is None or _agrees_to(replacing)):
        return {"update": rule.id}
    return {"append": True} if key == "k" else None


def adopting_label(offer: Preview) -> str:
    return "add the check to the rule on file" if offer.with_check else "keep just the rule on file"


def rule_to_adopt(view: ProposalView) -> Preview | None:
    """Ask which hand-written rule to adopt, and show what that writes."""
    offers = {each.rule: each for each in view.choices if each.choice == ADOPT}
    chosen = pick(list(offers)) if len(offers) > 1 else next(iter(offers))
    return offers[chosen] if chosen and _agrees_to(offers[chosen]) else None


def _agrees_to(preview: Preview) -> bool:
    say_preview(preview)
    return choose({"y": "write this", "n": "back"}) == "y"


def new_wording(view: ProposalView) -> Changes:
    return Changes(summary=ask("Rule", view.summary) or None)


def new_place(home: Home, view: ProposalView) -> Changes | None:
    destinations = {each.key: each for each in DESTINATIONS.values()}
    labels = {key: each.label.lower() for key, each in destinations.items()}
    key = choose(labels | {"p": "another project"} | _BACK)
    if key == "q":
        return None
    if key == "p":
        return _in_project(home, None)
    destination = destinations[key]
    if destination.placed_by == BY_ASSET:
        slug = ask("Skill, workflow or rule", view.asset.partition("/")[2])
        return Changes(destination=destination.name, skill=slug) if slug else None
    if destination.placed_by == BY_FILE:
        file = pick(settings_or_defaults(home)["globalFiles"])
        return Changes(destination=destination.name, global_file=file) if file else None
    if view.project is None:
        return _in_project(home, destination.name)
    return Changes(destination=destination.name)


def _in_project(home: Home, destination: str | None) -> Changes | None:
    """Ask for a project. Those that share a name are offered by their ids."""
    linked = list_projects(home)
    names = [project.name for project in linked]
    ids = {}
    for project in linked:
        label = project.name if names.count(project.name) == 1 else project.id
        ids[label] = project.id
    chosen = pick(list(ids))
    return Changes(destination=destination, repo=ids[chosen]) if chosen else None


def new_scope(view: ProposalView) -> Changes:
    shown = (view.applies_to or view.suggested_scope).lists()
    typed = {}
    for name in _COMMON_KINDS:
        answer = ask(f"{name.capitalize()}, with commas between", ", ".join(shown[name]))
        typed[name] = [pattern.strip() for pattern in answer.split(",")]
    has_breaches = view.check or any(typed["commands"])
    level = new_level(view.enforce) if has_breaches else REMIND.name
    return Changes(scope=typed, enforce=level)


def new_level(present: str) -> str:
    """Ask how firmly a rule is enforced. Enter and Escape leave it as it is."""
    names = {name[0]: name for name in LEVELS}
    labels = {key: f"{name}: {LEVELS[name].label.lower()}" for key, name in names.items()}
    return names.get(choose(labels | {"q": f"leave it at {present}"}, enter="q"), present)


def captures_to_split(view: ProposalView) -> list[str] | None:
    """Ask which grouped capture to split off. An empty list means all of them."""
    candidates = [quote for quote in quotes(view) if quote.is_grouped]
    grouped = {str(number): quote for number, quote in enumerate(candidates, 1)}
    for number, quote in grouped.items():
        say(f"  {number}  {evidence_line(quote)}")
    if len(grouped) > 9:
        key = ask("Its number, or a for all")
    else:
        key = choose(dict.fromkeys(grouped, "split off") | {"a": "all"} | _BACK)
    if key == "a":
        return []
    return [grouped[key].capture["id"]] if key in grouped else None


def pick(options: Sequence[str]) -> str | None:
    if not options:
        say("There is none to choose from.")
        return None
    if len(options) > 9:
        say(", ".join(options))
        typed = ask("Which")
        return typed if typed in options else None
    numbered = {str(number): shorten(option, 50) for number, option in enumerate(options, 1)}
    key = choose(numbered | _BACK)
    return None if key == "q" else options[int(key) - 1]
