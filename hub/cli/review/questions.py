"""The follow-up questions of a review. Each returns None if the reviewer backs out."""

from collections.abc import Sequence
from typing import Any

from hub.cli.output import say
from hub.cli.proposals import evidence_line
from hub.cli.review.keys import ask, choose
from hub.home.paths import Home
from hub.home.projects import list_projects
from hub.home.settings import settings_or_defaults
from hub.home.text import shorten
from hub.pipeline.review.edit import Changes
from hub.pipeline.review.showing import quotes
from hub.pipeline.review.views import ProposalView

_BACK = {"q": "back"}


def approval_choices(view: ProposalView) -> dict[str, Any] | None:
    """What approval needs beyond a yes: what becomes of a related rule, and the global confirmation."""
    choices: dict[str, Any] = {}
    if view.needs_choice:
        rule = next(rule for rule in view.related if rule.needs_choice)
        say(f"It {'conflicts with' if rule.relation == 'conflict' else 'says the same as'}: {rule.summary}")
        can_replace = {"r": "replace that rule"} if rule.kind in ("learning", "bullet") else {}
        if (key := choose(can_replace | {"k": "keep both"} | _BACK)) == "q":
            return None
        choices = {"update": rule.id} if key == "r" else {"append": True}
    if view.needs_global_confirmation:
        say(f"Agents read {view.target_path} in every project.")
        if choose({"y": "write it there", "n": "back"}) == "n":
            return None
        choices["confirm_global"] = True
    return choices


def new_place(home: Home, view: ProposalView) -> Changes | None:
    places = {"h": "hub-wide", "m": "project memory", "r": "repository", "g": "global file", "p": "another project"}
    key = choose(places | _BACK)
    if key == "h":
        slug = ask("Skill, workflow or rule", view.asset.partition("/")[2])
        return Changes(destination="hub", skill=slug) if slug else None
    if key == "g":
        file = _pick(settings_or_defaults(home)["globalFiles"])
        return Changes(global_file=file) if file else None
    destination = {"m": "memory", "r": "repo"}.get(key)
    if key == "p" or (destination and view.project is None):
        linked = list_projects(home)
        names = [project.name for project in linked]
        projects = {one.name if names.count(one.name) == 1 else one.id: one.id for one in linked}
        name = _pick(list(projects))
        return Changes(destination=destination, repo=projects[name]) if name else None
    return Changes(destination=destination) if destination else None


def new_scope(view: ProposalView) -> Changes | None:
    scope = view.applies_to or view.suggested_scope
    paths, commands = (
        [item.strip() for item in ask(f"{label}, with commas between", ", ".join(values)).split(",")]
        for label, values in (("Paths", scope.paths), ("Commands", scope.commands))
    )
    stops = any(commands) and choose({"b": "block the command", "r": "only remind"}, enter="r") == "b"
    return Changes(paths=paths, commands=commands, enforce="block" if stops else "remind")


def captures_to_split(view: ProposalView) -> list[str] | None:
    """The id of one grouped capture, or an empty list for all of them."""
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


def _pick(options: Sequence[str]) -> str | None:
    if not options:
        say("There is none to choose from.")
        return None
    if len(options) > 9:
        say(", ".join(options))
        return typed if (typed := ask("Which")) in options else None
    key = choose({str(number): shorten(option, 50) for number, option in enumerate(options, 1)} | _BACK)
    return None if key == "q" else options[int(key) - 1]
