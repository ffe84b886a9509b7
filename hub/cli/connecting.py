"""Connecting several clients in one go, for `chain setup` and `chain start`."""

from dataclasses import dataclass

from hub.agents.mcp.probe import served_tools
from hub.agents.setup.connect import plan_setup, set_up
from hub.agents.setup.launcher import this_launcher
from hub.agents.setup.plan import SetupPlan
from hub.cli.output import say, warn
from hub.clients.registry import titles
from hub.clients.setup import Setup, all_setups
from hub.errors import HubError, as_hub_error
from hub.home.paths import Home


@dataclass(frozen=True)
class SetupOutcome:
    client: Setup
    plan: SetupPlan
    failure: HubError | None = None


def carry_out(home: Home, clients: list[Setup], *, remove: bool = False, dry_run: bool = False) -> list[SetupOutcome]:
    """Connect or disconnect each client. One client's broken file is no reason to leave the others."""
    act = plan_setup if dry_run else set_up
    outcomes = []
    for client in clients:
        try:
            plan = act(home, client, remove=remove)
        except (HubError, OSError) as error:
            outcomes.append(SetupOutcome(client, SetupPlan(set()), as_hub_error(error)))
            continue
        outcomes.append(SetupOutcome(client, plan))
        if client.needs_warm_server and not (remove or dry_run):
            served_tools(this_launcher(home).argv("mcp"))  # so that even its first session has the tools from the start
    return outcomes


def warn_of_failures(outcomes: list[SetupOutcome]) -> None:
    for outcome in outcomes:
        if outcome.failure:
            warn(f"chain: {outcome.client.title}: {outcome.failure.cause}\n{outcome.failure.remedy}")


def connect_installed(home: Home) -> bool:
    """Connect every client on this machine, and say so briefly. Returns whether none failed."""
    outcomes = carry_out(home, [client for client in all_setups() if client.installed])
    connected = [outcome for outcome in outcomes if not outcome.failure]
    if not outcomes:
        say(f"None of {titles()} was found. `chain setup` connects one that you install.")
    if connected:
        restart = " Restart any that is running." if any(outcome.plan.changes for outcome in connected) else ""
        say(f"✓ Connected {', '.join(outcome.client.title for outcome in connected)}.{restart}")
    for outcome in connected:
        for note in outcome.plan.notes:
            say(f"  ! {outcome.client.title}: {note}")
    warn_of_failures(outcomes)
    return len(connected) == len(outcomes)
