"""`chain` alone: what waits, and what to do next."""

import textwrap
from dataclasses import asdict, dataclass

from hub.cli.catalogue import WIDTH
from hub.cli.output import say, say_json
from hub.cli.overview import PURPOSE
from hub.delivery.in_force.lapses import by_cause, rules_named
from hub.doctor.glance import Glance, take_glance
from hub.home.paths import Home, with_tilde
from hub.home.projects import list_projects
from hub.home.text import counted
from hub.pipeline.intake.backlog import Backlog

_MOST_PROBLEMS = 3
_MOST_RULES = 2


@dataclass(frozen=True)
class Step:
    command: str
    purpose: str


_WHEN_ALL_IS_DONE = Step("chain note TEXT", "Add a rule now, or just correct your agent as you work")


def greet(home: Home, *, as_json: bool) -> None:
    glance = take_glance(home)
    steps = next_steps(glance) or [_WHEN_ALL_IS_DONE]
    problems = _problems(glance)
    if as_json:
        say_json(_as_data(glance, problems, steps))
        return
    if not glance.has_home and not glance.moved:
        say(f"{PURPOSE}\n")
    say(f"Home       {with_tilde(home.root)}{'' if glance.has_home else ' (not set up)'}")
    say(f"Project    {_project(glance)}")
    say(f"Agents     {_agents(glance)}")
    say(f"Waiting    {_waiting(glance.backlog) if glance.backlog else 'unknown'}")
    for problem in problems[:_MOST_PROBLEMS]:
        say(f"\n{_wrapped(problem)}")
    if rest := problems[_MOST_PROBLEMS:]:
        say(f"\n! And {len(rest):,} more.")
    say_steps(steps)
    say("\n`chain --help` shows the everyday commands.")


def next_steps(glance: Glance) -> list[Step]:
    """Return what needs doing, the most pressing first."""
    backlog = glance.backlog or Backlog()
    steps = []
    if glance.lapses or glance.doubt or glance.moved:
        steps.append(Step("chain doctor", "See what is wrong, and how to mend it"))
    if not glance.moved:  # setting up afresh would leave the rules behind
        steps += _set_up_steps(glance)
    if backlog.captures or backlog.reflections or backlog.pending:
        steps.append(Step("chain review", "Decide on what waits; `chain hub` does it in the browser"))
    if backlog.approved:
        steps.append(Step("chain apply", "Write what is approved"))
    if glance.uncommitted:
        steps.append(Step("git status", "Commit the changed rules, so that your team and CI get them"))
    return steps


def say_steps(steps: list[Step]) -> None:
    if not steps:
        return
    say("\nNext:")
    width = max(len(step.command) for step in steps)
    for step in steps:
        say(f"  {step.command:<{width}}  {step.purpose}")


def _set_up_steps(glance: Glance) -> list[Step]:
    if glance.can_be_linked:
        return [Step("chain start", "Set up this repository and your agents")]
    if not list_projects(glance.home):
        return [Step("chain start", "Run it in one of your repositories, to set that up")]
    if glance.connected:
        return []
    if glance.unconnected:
        return [Step("chain setup", "Connect your agents; until then no rule reaches them")]
    return [Step("chain setup", "Connect an agent, once you have installed one")]


def _project(glance: Glance) -> str:
    place = glance.place
    if place.project:
        return place.project.name
    if place.checkout and (place.checkout.is_git or glance.doubt):
        return f"{place.name} (not linked)"
    return "none: this is not a repository"


def _agents(glance: Glance) -> str:
    parts = [", ".join(glance.connected)]
    if glance.unconnected:
        parts.append(f"not connected: {', '.join(glance.unconnected)}")
    return "; ".join(filter(None, parts)) or "none found"


def _waiting(backlog: Backlog) -> str:
    parts = []
    if backlog.pending:
        parts.append(f"{counted(backlog.pending, 'proposal')} to review")
    if backlog.approved:
        parts.append(f"{counted(backlog.approved, 'approved proposal')} to apply")
    if backlog.captures:
        parts.append(counted(backlog.captures, "new capture"))
    if backlog.reflections:
        parts.append(f"{counted(backlog.reflections, 'reflection')} not yet proposed")
    return ", ".join(parts) or "nothing"


def _problems(glance: Glance) -> list[str]:
    problems = [f"{lapse.cause} {lapse.remedy}" for lapse in (glance.moved, glance.doubt) if lapse]
    for group in by_cause(glance.lapses):
        rules = rules_named(group, _MOST_RULES)
        problems.append(f"Not in force as before: {rules}. {group[0].cause}" if rules else group[0].cause)
    return problems


def _wrapped(problem: str) -> str:
    """Fill the lines, and keep each path and id in one piece."""
    return textwrap.fill(f"! {problem}", WIDTH, subsequent_indent="  ", break_long_words=False, break_on_hyphens=False)


def _as_data(glance: Glance, problems: list[str], steps: list[Step]) -> dict[str, object]:
    return {
        "home": glance.home.root,
        "project": glance.place.name,
        "linked": glance.place.project is not None,
        "connected": glance.connected,
        "waiting": asdict(glance.backlog) if glance.backlog else None,
        "problems": problems,
        "next": [asdict(step) for step in steps],
    }
