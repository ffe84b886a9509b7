"""`chain doctor` on the clients: is each connected, do its hook and server answer, and when did it last call."""

import json
import os
import subprocess
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from hub.agents.mcp.probe import served_tools
from hub.agents.setup.connect import Registration, obstacle_in, plan_setup, read_registration, was_connected
from hub.agents.setup.json_settings import drops_heredocs, missing_events
from hub.agents.setup.launcher import Launcher
from hub.clients.hooks import probe_payload
from hub.clients.registry import CLIENTS, titles
from hub.clients.setup import Obstacle, Setup, all_setups
from hub.delivery.in_force.telling import is_blank, missing_home
from hub.delivery.log import last_calls
from hub.doctor.projects import known_places
from hub.errors import HubError, as_hub_error
from hub.home.clock import iso
from hub.home.diagnosis import Diagnosis
from hub.home.paths import Home, with_tilde
from hub.home.projects import list_projects

_SECONDS = 20


def client_diagnoses(home: Home) -> list[Diagnosis]:
    clients = [client for client in all_setups() if client.installed]
    if not clients:
        remedy = "Install one and run `chain setup`; any other agent can use `chain recall`."
        return [Diagnosis("Agent clients", "warning", f"None of {titles()} was found.", remedy)]
    serves = cache(lambda launcher: "capture" in served_tools(launcher.argv("mcp")))
    roots = cache(lambda: list(known_places(home, list_projects(home))))
    diagnoses = []
    for client in clients:
        try:
            registration = read_registration(client)
            if fault := _fault(home, client, registration):
                diagnoses.append(fault)
            elif serves(registration.server):
                diagnoses += [_last_call(home, client), *_outdated(home, client), *_obstacles(client, roots())]
            else:
                remedy = "Run `chain mcp` to see why, then `chain setup`."
                diagnoses.append(Diagnosis(client.title, "error", "Its MCP server does not start.", remedy))
        except (HubError, OSError) as error:
            failure = as_hub_error(error)
            diagnoses.append(Diagnosis(client.title, "error", failure.cause, failure.remedy))
    return diagnoses


def _fault(home: Home, client: Setup, registration: Registration) -> Diagnosis | None:
    set_up = f"Run `chain setup {client.name}`."
    hook = registration.hook
    if hook is None and was_connected(home, client):
        return Diagnosis(client.title, "error", "Its hooks have been removed, so no rule is in force there.", set_up)
    if hook is None:
        state = "Its hooks are missing." if registration.server else "Installed, and not connected."
        return Diagnosis(client.title, "warning", state, set_up)
    if hook.home and is_blank(Home(hook.home)):
        lapse = missing_home(Home(hook.home))
        return Diagnosis(client.title, "error", lapse.cause, lapse.remedy if is_blank(home) else set_up)
    if hook.home and os.path.realpath(hook.home) != os.path.realpath(home.root):
        return Diagnosis(client.title, "warning", f"Connected to another home, {with_tilde(hook.home)}.", set_up)
    if failure := _hook_failure(hook, client):
        return Diagnosis(client.title, "error", f"Its hook {failure}.", set_up)
    if key := registration.switched_off_by:
        return Diagnosis(client.title, "warning", f"Its setting `{key}` stops all hooks.", "Remove that setting.")
    if registration.server is None:
        return Diagnosis(client.title, "warning", "Its MCP server is missing, so the agent cannot capture.", set_up)
    return None


def _hook_failure(launcher: Launcher, client: Setup) -> str | None:
    """Say how the hook fails, if it does.

    A broken hook is as silent as a content one, so it is asked about a command that the review gate must stop.
    """
    payload = probe_payload(client.name, "chain approve P-x --confirm")
    try:
        done = subprocess.run(
            launcher.argv("hook", client.name),
            input=json.dumps(payload).encode(),
            capture_output=True,
            timeout=_SECONDS,
            env={name: value for name, value in os.environ.items() if name != "CHAIN_NO_HOOKS"},
        )
    except OSError as error:
        return f"cannot start {launcher.program[0]}: {error.strerror}"
    except subprocess.TimeoutExpired:
        return f"gave no answer in {_SECONDS} seconds"
    if b'"deny"' in done.stdout or b'"ask"' in done.stdout:
        return None
    last_words = done.stderr.decode(errors="replace").strip().rpartition("\n")[2].rstrip(".")
    return f"failed: {last_words}" if last_words else "did not stop an agent's `chain approve`"


def _last_call(home: Home, client: Setup) -> Diagnosis:
    if called := last_calls(home).get(client.name):
        when = iso(called)[:16].replace("T", " ")
        state = f"Its hook and MCP server answer. It last called at {when} UTC. {client.limits}"
        return Diagnosis(client.title, "ok", state.strip())
    if client.needs_trust:
        remedy = f"Start `{client.name}` and trust the hooks in its review; until then it skips them in silence."
    else:
        remedy = f"Start a new session of {client.title}."
    state = f"Its hook and MCP server answer, but it has never called. {client.limits}"
    return Diagnosis(client.title, "warning", state.strip(), remedy)


def _obstacles(client: Setup, roots: list[str]) -> Iterator[Diagnosis]:
    """Name the checkouts in which it would run no hook. With none known, the present folder stands for them."""
    folders: dict[Obstacle, list[str]] = {}
    for root in roots or [os.curdir]:
        if obstacle := obstacle_in(client, Path(root).resolve()):
            folders.setdefault(obstacle, []).append(with_tilde(os.path.abspath(root)))
    for obstacle, (first, *others) in folders.items():
        subject = f"{client.title} in {first}"
        detail = f"{obstacle.cause} The same holds in {', '.join(others)}." if others else obstacle.cause
        if not obstacle.is_asked:
            yield Diagnosis(subject, "warning", detail, obstacle.remedy)
        elif roots:
            yield Diagnosis(subject, "ok", detail)


def _outdated(home: Home, client: Setup) -> list[Diagnosis]:
    changes = plan_setup(home, client).changes
    if not changes:
        return []
    files = ", ".join(with_tilde(str(change.path)) for change in changes)
    state = f"Out of date: {files}."
    missing = [] if client.plugin else missing_events(client)
    if missing:
        state += f" With no hook for {', '.join(missing)}, a check's steps may not be enforced."
    for other in _heredoc_senders(client):
        state += f" {other.title} may run these hooks too, and as they are written its calls do not reach Chain."
    return [Diagnosis(client.title, "warning", state, f"Run `chain setup {client.name}`.")]


def _heredoc_senders(client: Setup) -> list[Setup]:
    """Return the installed clients that run this one's hooks in a way that its lines cannot take."""
    borrowers = [name for name, other in CLIENTS.items() if other.borrows and other.borrows.owner == client.name]
    senders = [other for other in all_setups() if other.name in borrowers and other.may_get_heredoc and other.installed]
    return senders if senders and drops_heredocs(client) else []
