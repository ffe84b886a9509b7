"""Chain's entries in the JSON settings of a client: hooks, the MCP server, and Claude Code's permission for it."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from hub.agents.clients import Client
from hub.agents.setup.json_splice import JsonText, Keys
from hub.agents.setup.launcher import Launcher, launcher_in_hook, launcher_in_mcp
from hub.agents.setup.plan import SetupPlan
from hub.errors import Refused

SERVER: Keys = ("mcpServers", "chain")
_ALLOWED: Keys = ("permissions", "allow")
_PERMISSION = "mcp__chain"
LEFT_ALONE = "Mend it and run `chain setup` again; it was not changed."


def parse_settings(client: Client, path: Path, text: str | None) -> JsonText:
    text = text or ""
    try:
        settings = JsonText(text if text.strip("\ufeff \t\r\n") else text + "{}\n", comments=client.name == "gemini")
    except json.JSONDecodeError as error:
        cause = f"{path} is not valid JSON: {error.msg} at line {error.lineno}, column {error.colno}."
        raise Refused("broken_file", cause, LEFT_ALONE) from None
    except (ValueError, RecursionError):
        raise Refused("broken_file", f"{path} holds JSON that is too large or deep to read.", LEFT_ALONE) from None
    if not isinstance(settings.value, dict):
        raise Refused("broken_file", f"{path} must hold a JSON object.", LEFT_ALONE)
    return settings


def chain_hooks(settings: JsonText, client: Client) -> list[Keys]:
    """Where Chain's handlers are: ("hooks", event, group's index, "hooks", handler's index)."""
    events = settings.get(("hooks",))
    return [
        ("hooks", event, group, "hooks", index)
        for event in (events if isinstance(events, dict) else ())
        for group in range(len(_list_at(settings, ("hooks", event))))
        for index, handler in enumerate(_list_at(settings, ("hooks", event, group, "hooks")))
        if launcher_in_hook(handler, client.name)
    ]


def plan_hooks(plan: SetupPlan, client: Client, launcher: Launcher | None) -> None:
    """Leave one handler for each of the client's events; with no launcher, none."""
    with _editing(plan, client, client.hooks_file) as file:
        ours = chain_hooks(file.settings, client)
        missing = []
        handler = {"type": "command", "command": launcher and launcher.hook_line(client.name)}
        for event in client.events if launcher else ():
            file.expect(("hooks", event), list)
            # Mended where it stands, since Codex ties the user's trust to a handler's place and text.
            if kept := next((keys for keys in ours if keys[1] == event), None):
                ours.remove(kept)
                file.settings.put((*kept, "command"), handler["command"])
            else:
                missing.append(event)
        for event in missing:
            file.settings.append(("hooks", event), {"hooks": [handler | {"timeout": client.timeout}]})
        for keys in reversed(ours):
            file.drop(keys[:3] if len(file.settings.get(keys[:4])) == 1 else keys)


def plan_server(plan: SetupPlan, client: Client, launcher: Launcher | None) -> None:
    with _editing(plan, client, client.mcp_file) as file:
        current = file.settings.get(SERVER)
        if launcher:
            file.expect(SERVER[:1], dict)
            for key, value in server_entry(client, launcher, current).items():
                file.settings.put((*SERVER, key), value)
        elif launcher_in_mcp(current):
            file.drop(SERVER)


def server_entry(client: Client, launcher: Launcher, current: Any) -> dict[str, object]:
    """The MCP entry as it should be. Options that the user has changed or added stay."""
    if current is not None and not launcher_in_mcp(current):
        cause = f"{client.mcp_file} already has another MCP server named `chain`."
        raise Refused("name_taken", cause, "Rename that server and run `chain setup` again.")
    return launcher.mcp_entry() | client.mcp_options | dict(current or {}) | launcher.mcp_entry()


def plan_permission(plan: SetupPlan, client: Client, *, wanted: bool) -> None:
    """Without it Claude Code asks before each capture, and refuses one when headless."""
    with _editing(plan, client, client.hooks_file) as file:
        allowed = _list_at(file.settings, _ALLOWED)
        if _PERMISSION in allowed:
            plan.found(_PERMISSION)
        if wanted and _PERMISSION not in allowed:
            file.expect(_ALLOWED, list)
            file.settings.append(_ALLOWED, _PERMISSION)
        elif not wanted and _PERMISSION in allowed and _PERMISSION not in plan.theirs:
            file.drop((*_ALLOWED, allowed.index(_PERMISSION)))


class _File:
    def __init__(self, plan: SetupPlan, path: Path, settings: JsonText) -> None:
        self._plan, self._path, self.settings = plan, path, settings

    def expect(self, keys: Keys, kind: type) -> None:
        """Refuse a file in which these keys lead to something that Chain cannot add to."""
        for depth in range(1, len(keys) + 1):
            value, wanted = self.settings.get(keys[:depth]), kind if depth == len(keys) else dict
            if value is not None and not isinstance(value, wanted):
                what = f"`{'.'.join(map(str, keys[:depth]))}` must be {'a list' if wanted is list else 'an object'}"
                raise Refused("broken_file", f"In {self._path}, {what}.", LEFT_ALONE)
            if value in ([], {}):
                self._plan.found((str(self._path), *keys[:depth]))

    def drop(self, keys: Keys) -> None:
        """Take out an entry, and the lists and objects that were made only to hold it."""
        self.settings.drop(keys)
        above = keys[:-1]
        if above and not self.settings.get(above) and str((str(self._path), *above)) not in self._plan.theirs:
            self.drop(above)


@contextmanager
def _editing(plan: SetupPlan, client: Client, path: Path) -> Iterator[_File]:
    before = plan.read(path)
    settings = parse_settings(client, path, before)
    if before is not None and not settings.value:
        plan.found(path)
    parsed = settings.text
    yield _File(plan, path, settings)
    if settings.text != parsed:
        is_spent = settings.text == "{}\n" and str(path) not in plan.theirs and not path.is_symlink()
        plan.write(path, None if is_spent else settings.text)


def _list_at(settings: JsonText, keys: Keys) -> list[Any]:
    value = settings.get(keys)
    return value if isinstance(value, list) else []
