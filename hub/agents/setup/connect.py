"""Connecting a client to Chain, and disconnecting it."""

import os
from contextlib import nullcontext
from dataclasses import dataclass

from hub.agents.clients import Client
from hub.agents.setup import json_settings, own_files, toml_settings
from hub.agents.setup.launcher import Launcher, launcher_in_hook, launcher_in_mcp, this_launcher
from hub.agents.setup.plan import SetupPlan
from hub.agents.setup.skill_links import plan_links
from hub.errors import HubError
from hub.home.files import Lock, read_json, read_verbatim, write_json
from hub.home.paths import Home


@dataclass(frozen=True)
class Registration:
    """How a client's files start Chain now."""

    hook: Launcher | None
    server: Launcher | None
    switched_off_by: str | None = None  # the client's own setting, if one stops every hook

    @property
    def launcher(self) -> Launcher | None:
        return self.hook or self.server


def read_registration(client: Client) -> Registration:
    hooks_text, mcp_text = read_verbatim(client.hooks_file), read_verbatim(client.mcp_file)
    if client.name == "codex":
        config = toml_settings.parse_config(client.mcp_file, mcp_text)
        server = launcher_in_mcp(config["mcp_servers"].get("chain"))
    else:
        config = {}
        server = launcher_in_mcp(
            json_settings.parse_settings(client, client.mcp_file, mcp_text).get(json_settings.SERVER)
        )
    if client.name == "pi":
        return Registration(own_files.launcher_in_extension(hooks_text), server)
    settings = json_settings.parse_settings(client, client.hooks_file, hooks_text)
    hooks = [launcher_in_hook(settings.get(keys), client.name) for keys in json_settings.chain_hooks(settings, client)]
    switches = {
        "disableAllHooks": settings.get(("disableAllHooks",)) is True,
        "hooksConfig.enabled": settings.get(("hooksConfig", "enabled")) is False,
        "features.hooks": isinstance(config.get("features"), dict) and config["features"].get("hooks") is False,
    }
    return Registration(hooks[0] if hooks else None, server, next((key for key, off in switches.items() if off), None))


def plan_setup(home: Home, client: Client, *, remove: bool = False) -> SetupPlan:
    registration = read_registration(client)
    earlier = registration.launcher
    earlier_home = earlier.home if earlier else None
    receipt = _receipts(Home(earlier_home) if earlier_home else home).get(client.name)
    # Entries written by hand name no home, and came with no links or permission of ours.
    plan = SetupPlan(set(receipt or ()), is_first=receipt is None and earlier_home is None)
    launcher = None if remove else this_launcher(home)
    if client.name == "pi":
        own_files.plan_extension(plan, client, launcher)
    else:
        json_settings.plan_hooks(plan, client, launcher)
    (toml_settings if client.name == "codex" else json_settings).plan_server(plan, client, launcher)
    if client.name == "claude":
        json_settings.plan_permission(plan, client, wanted=not remove)
    own_files.plan_commands(plan, client, home, wanted=not remove)
    plan_links(plan, client, home, earlier_home, wanted=not remove)
    if launcher and registration.switched_off_by:
        plan.notes.append(f"Its setting `{registration.switched_off_by}` stops all hooks, Chain's too.")
    if client.name == "codex" and any(change.path == client.hooks_file and change.after for change in plan.changes):
        # It ties trust to a hook's place in the file, so taking ours out can void that of the user's own.
        cause = "Your other hooks may need trust again" if remove else "Codex skips hooks until you trust them"
        plan.notes.append(f"{cause}: start `codex` once and accept its review.")
    return plan


def set_up(home: Home, client: Client, *, remove: bool = False) -> SetupPlan:
    """Plan against the files as they are now, and make the changes."""
    has_home = os.path.isdir(home.root)  # `--remove` must not bring back a home that was deleted
    with Lock(os.path.join(home.state, "setup.lock")) if has_home else nullcontext():
        plan = plan_setup(home, client, remove=remove)
        plan.check()
        others = {name: theirs for name, theirs in _receipts(home).items() if name != client.name}
        if not remove:
            write_json(_receipts_file(home), others | {client.name: sorted(plan.theirs)})
        plan.carry_out()
        if remove and has_home:
            write_json(_receipts_file(home), others)
    return plan


def _receipts(home: Home) -> dict[str, list[str]]:
    """For each connected client, what was there before Chain and must outlast `--remove`."""
    try:
        return dict(read_json(_receipts_file(home), {}))
    except HubError:
        return {}  # state is disposable


def _receipts_file(home: Home) -> str:
    return os.path.join(home.state, "setup.json")
