"""Connecting a client to Chain, and disconnecting it."""

import os
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path

from hub.agents.setup import json_settings, own_files, toml_settings
from hub.agents.setup.launcher import Launcher, launcher_in_mcp, this_launcher
from hub.agents.setup.plan import SetupPlan
from hub.agents.setup.skill_links import plan_links
from hub.clients.setup import Obstacle, Setup
from hub.clients.values import part
from hub.errors import HubError
from hub.home import layout
from hub.home.files import read_disposable, read_verbatim, write_json
from hub.home.paths import Home


@dataclass(frozen=True)
class Registration:
    """How a client's files start Chain now."""

    hook: Launcher | None
    server: Launcher | None
    switched_off_by: str | None  # the client's own setting, if one stops every hook

    @property
    def home(self) -> str | None:
        launcher = self.hook or self.server
        return launcher.home if launcher else None


def read_registration(client: Setup) -> Registration:
    server_keys = toml_settings.SERVER if _is_toml(client.mcp_file) else json_settings.server_keys(client)
    server = launcher_in_mcp(_setting(client, client.mcp_file, *server_keys))
    hook = own_files.launcher_in_plugin(client) if client.plugin else json_settings.launcher_in_hooks(client)
    switch = client.off_switch
    if switch and _setting(client, switch.file, *switch.key.split(".")) is switch.value:
        return Registration(hook, server, switch.key)
    return Registration(hook, server, None)


def obstacle_in(client: Setup, root: Path) -> Obstacle | None:
    """Say what keeps the client from running Chain's hooks in a checkout, apart from the user's own switch."""
    if client.obstacle and (found := client.obstacle(root)):
        return found
    switch = client.off_switch
    if switch is None:
        return None
    for name in switch.in_project:
        try:
            value = _setting(client, root / name, *switch.key.split("."))
        except (HubError, OSError):  # the client says so itself
            continue
        if value is switch.value and root / name != switch.file:
            return Obstacle(f"`{switch.key}` in {name} stops all hooks.", "Remove that setting.")
        if value is not None:
            break
    return None


def was_connected(home: Home, client: Setup) -> bool:
    """Return whether `chain setup` connected the client to this home, and `--remove` has not undone that."""
    return client.name in read_disposable(layout.SETUP_RECEIPTS.path(home))


def plan_setup(home: Home, client: Setup, *, remove: bool = False) -> SetupPlan:
    registration = read_registration(client)
    plan = _empty_plan(home, client, registration.home)
    launcher = None if remove else this_launcher(home, registration.hook or registration.server)
    plan_hooks = own_files.plan_plugin if client.plugin else json_settings.plan_hooks
    plan_hooks(plan, client, launcher)
    plan_server = toml_settings.plan_server if _is_toml(client.mcp_file) else json_settings.plan_server
    plan_server(plan, client, launcher)
    if client.permission:
        json_settings.plan_permission(plan, client, wanted=not remove)
    own_files.plan_commands(plan, client, home, wanted=not remove)
    plan_links(plan, client, home, registration.home, wanted=not remove)
    if launcher and registration.switched_off_by:
        plan.notes.append(f"Its setting `{registration.switched_off_by}` stops all hooks, Chain's too.")
    if client.needs_trust:
        _note_trust(plan, client, remove=remove)
    return plan


def set_up(home: Home, client: Setup, *, remove: bool = False) -> SetupPlan:
    """Plan against the files as they are now, and make the changes."""
    has_home = os.path.isdir(home.root)  # `--remove` must not bring back a home that was deleted
    with layout.SETUP_LOCK.lock(home) if has_home else nullcontext():
        plan = plan_setup(home, client, remove=remove)
        plan.check()
        receipts_file = layout.SETUP_RECEIPTS.path(home)
        others = read_disposable(receipts_file)
        others.pop(client.name, None)
        if not remove:
            write_json(receipts_file, others | {client.name: sorted(plan.theirs)})
        plan.carry_out()
        if remove and has_home:
            write_json(receipts_file, others)
    return plan


def _empty_plan(home: Home, client: Setup, earlier_home: str | None) -> SetupPlan:
    """Start a plan from the client's receipt, which lists what was there before Chain and must outlast `--remove`."""
    keeper = Home(earlier_home) if earlier_home else home
    receipt = read_disposable(layout.SETUP_RECEIPTS.path(keeper)).get(client.name)
    # Entries written by hand name no home, and came with no links or permission of ours.
    is_first = receipt is None and earlier_home is None
    return SetupPlan(set(receipt or ()), is_first=is_first)


def _note_trust(plan: SetupPlan, client: Setup, *, remove: bool) -> None:
    if not any(change.path == client.hooks_file and change.after for change in plan.changes):
        return
    # Trust is tied to a hook's place in the file, so taking ours out can void that of the user's own.
    cause = "Your other hooks may need trust again" if remove else f"{client.title} skips hooks until you trust them"
    plan.notes.append(f"{cause}: start `{client.name}` once and accept its review.")


def _setting(client: Setup, file: Path, *keys: str) -> object:
    text = read_verbatim(file)
    value: object
    if _is_toml(file):
        value = toml_settings.parse_config(file, text)
    else:
        value = json_settings.parse_settings(client, file, text).value
    for key in keys:
        value = part(value).get(key)
    return value


def _is_toml(file: Path) -> bool:
    return file.suffix == ".toml"
