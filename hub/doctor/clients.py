"""`chain doctor` on the clients: is each connected, do its hook and server answer, and when did it last call."""

import json
import os
import subprocess
from collections.abc import Iterator
from functools import cache

from hub.agents.clients import Client, all_clients
from hub.agents.mcp.probe import served_tools
from hub.agents.setup.connect import Registration, plan_setup, read_registration
from hub.agents.setup.launcher import Launcher
from hub.delivery.log import last_calls
from hub.errors import HubError, as_hub_error
from hub.home.clock import iso
from hub.home.diagnosis import Diagnosis
from hub.home.paths import Home, with_tilde

_SECONDS = 20
_SHELL_CALLS = {
    "claude": ("PreToolUse", "Bash"),
    "codex": ("PreToolUse", "Bash"),
    "gemini": ("BeforeTool", "run_shell_command"),
    "pi": ("tool_call", "bash"),
}


def client_checks(home: Home) -> list[Diagnosis]:
    clients = [client for client in all_clients() if client.installed]
    if not clients:
        remedy = "Install one and run `chain setup`; any other agent can use `chain recall`."
        return [
            Diagnosis("Agent clients", "warning", "None of Claude Code, Codex, Gemini CLI and Pi was found.", remedy)
        ]
    serves = cache(lambda launcher: "capture" in served_tools(launcher.argv("mcp")))
    checks = []
    for client in clients:
        try:
            registration = read_registration(client)
            faults = list(_faults(home, client, registration))
            if not faults and not serves(registration.server):
                remedy = "Run `chain mcp` to see why, then `chain setup`."
                faults = [Diagnosis(client.title, "error", "Its MCP server does not start.", remedy)]
            checks += faults or [_last_call(home, client), *_outdated(home, client)]
        except (HubError, OSError) as error:
            failure = as_hub_error(error)
            checks.append(Diagnosis(client.title, "error", failure.cause, failure.remedy))
    return checks


def _faults(home: Home, client: Client, registration: Registration) -> Iterator[Diagnosis]:
    set_up = f"Run `chain setup {client.name}`."
    hook = registration.hook
    if hook is None:
        state = "Its hooks are missing." if registration.server else "Installed, and not connected."
        yield Diagnosis(client.title, "warning", state, set_up)
    elif hook.home and os.path.realpath(hook.home) != os.path.realpath(home.root):
        yield Diagnosis(client.title, "warning", f"Connected to another home, {with_tilde(hook.home)}.", set_up)
    elif failure := _hook_failure(hook, client):
        yield Diagnosis(client.title, "error", f"Its hook {failure}.", set_up)
    elif key := registration.switched_off_by:
        yield Diagnosis(client.title, "warning", f"Its setting `{key}` stops all hooks.", "Remove that setting.")
    elif registration.server is None:
        yield Diagnosis(client.title, "warning", "Its MCP server is missing, so the agent cannot capture.", set_up)


def _hook_failure(launcher: Launcher, client: Client) -> str | None:
    """Silence is also what a broken hook gives, so it is asked about a command that the review gate must stop."""
    event, tool = _SHELL_CALLS[client.name]
    payload = {
        "hook_event_name": event,
        "session_id": "chain-doctor",  # not counted as the client's call
        "cwd": os.path.expanduser("~"),
        "tool_name": tool,
        "tool_input": {"command": "chain approve P-x --confirm"},
    }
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


def _last_call(home: Home, client: Client) -> Diagnosis:
    if called := last_calls(home).get(client.name):
        when = iso(called)[:16].replace("T", " ")
        return Diagnosis(client.title, "ok", f"Its hook and MCP server answer. It last called at {when} UTC.")
    if client.name == "codex":
        remedy = "Start `codex` and trust the hooks in its review; until then it skips them in silence."
    else:
        remedy = f"Start a new session of {client.title}."
    return Diagnosis(client.title, "warning", "Its hook and MCP server answer, but it has never called.", remedy)


def _outdated(home: Home, client: Client) -> list[Diagnosis]:
    files = ", ".join(with_tilde(str(change.path)) for change in plan_setup(home, client).changes)
    return (
        [Diagnosis(client.title, "warning", f"Out of date: {files}.", f"Run `chain setup {client.name}`.")]
        if files
        else []
    )
