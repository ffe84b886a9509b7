"""Chain's entries in the JSON settings of a client: hooks, the MCP server, and the permission to use it."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from hub.agents.setup.json_splice import JsonText, Keys
from hub.agents.setup.launcher import Launcher, launcher_in_hook, launcher_in_mcp
from hub.agents.setup.plan import SetupPlan
from hub.clients.hooks import read_event
from hub.clients.setup import Setup
from hub.clients.values import part
from hub.errors import Refused
from hub.home.files import read_verbatim

_ALLOWED: Keys = ("permissions", "allow")
_VERSION: Keys = ("version",)
LEFT_ALONE = "Mend it and run `chain setup` again; it was not changed."


def parse_settings(client: Setup, path: Path, text: str | None) -> JsonText:
    text = text or ""
    if not text.strip("\ufeff \t\r\n"):
        text += "{}\n"
    try:
        settings = JsonText(text, comments=client.allows_comments, trailing_commas=client.allows_trailing_commas)
    except json.JSONDecodeError as error:
        cause = f"{path} is not valid JSON: {error.msg} at line {error.lineno}, column {error.colno}."
        raise Refused("broken_file", cause, LEFT_ALONE) from None
    except (ValueError, RecursionError):
        raise Refused("broken_file", f"{path} holds JSON that is too large or deep to read.", LEFT_ALONE) from None
    if not isinstance(settings.value, dict):
        raise Refused("broken_file", f"{path} must hold a JSON object.", LEFT_ALONE)
    return settings


def launcher_in_hooks(client: Setup) -> Launcher | None:
    settings = parse_settings(client, client.hooks_file, read_verbatim(client.hooks_file))
    handlers = _our_handlers(settings, client)
    return launcher_in_hook(settings.get(handlers[0]), client.name) if handlers else None


def missing_events(client: Setup) -> list[str]:
    """Return the events that Chain needs and has no handler for."""
    settings = parse_settings(client, client.hooks_file, read_verbatim(client.hooks_file))
    handled = {keys[1] for keys in _our_handlers(settings, client)}
    return [event for event in client.events if event not in handled]


def drops_heredocs(client: Setup) -> bool:
    """Return whether a line of Chain's would give a here-document to its fallback, as those of 0.1.0 do."""
    settings = parse_settings(client, client.hooks_file, read_verbatim(client.hooks_file))
    lines = [str(settings.get((*keys, "command"))) for keys in _our_handlers(settings, client)]
    return any("||" in line and not line.startswith("{") for line in lines)


def _our_handlers(settings: JsonText, client: Setup) -> list[Keys]:
    """Find Chain's handlers, each as ("hooks", event, index), which ("hooks", index) follows if that is a group."""
    found: list[Keys] = []
    for event in part(settings.get(("hooks",))):
        for entry in _entries(settings, ("hooks", event)):
            found += _entries(settings, (*entry, "hooks")) or [entry]
    return [keys for keys in found if launcher_in_hook(settings.get(keys), client.name)]


def _entries(settings: JsonText, keys: Keys) -> list[Keys]:
    return [(*keys, index) for index in range(len(_list_at(settings, keys)))]


def plan_hooks(plan: SetupPlan, client: Setup, launcher: Launcher | None) -> None:
    """Leave one handler for each of the client's events; with no launcher, none."""
    with _editing(plan, client, client.hooks_file) as file:
        spare = _our_handlers(file.settings, client)
        if launcher:
            if client.hooks_version:
                file.put_default(_VERSION, client.hooks_version)
            for event in client.events:
                _plan_handler(file, client, event, launcher, spare)
        for keys in reversed(spare):
            entry = keys[:3]
            is_alone = len(_list_at(file.settings, (*entry, "hooks"))) <= 1
            file.drop(entry if is_alone else keys)
        if client.hooks_version and spare and tuple(part(file.settings.value)) == _VERSION:
            file.drop_own(_VERSION)


def _plan_handler(file: "_File", client: Setup, event: str, launcher: Launcher, spare: list[Keys]) -> None:
    """Give an event its handler. One of the `spare` ones is used if it can be, and taken off that list."""
    file.expect(("hooks", event), list)
    plain = launcher.hook_line(client)
    command = launcher.hook_line(client, at_start=event == read_event(client.name, {}).session_start)
    for keys in spare:
        if keys[1] == event:
            # Mended where it stands, since a client may tie the user's trust to a handler's place and text.
            if file.settings.get((*keys, "command")) != plain:
                file.settings.put((*keys, "command"), command)
            spare.remove(keys)
            return
    handler = {"type": "command", "command": command, "timeout": client.timeout}
    file.settings.append(("hooks", event), {"hooks": [handler]} if client.has_groups else handler)


def server_keys(client: Setup) -> tuple[str, str]:
    return client.servers_key, "chain"


def plan_server(plan: SetupPlan, client: Setup, launcher: Launcher | None) -> None:
    server = server_keys(client)
    with _editing(plan, client, client.mcp_file) as file:
        current = file.settings.get(server)
        if launcher:
            file.expect(server[:1], dict)
            for key, value in server_entry(client, launcher, current).items():
                file.settings.put((*server, key), value)
        elif launcher_in_mcp(current):
            file.drop(server)


def server_entry(client: Setup, launcher: Launcher, current: Any) -> dict[str, object]:
    """Return the MCP entry as it should be. Options that the user has changed or added stay."""
    if current is not None and not launcher_in_mcp(current):
        cause = f"{client.mcp_file} already has another MCP server named `chain`."
        raise Refused("name_taken", cause, "Rename that server and run `chain setup` again.")
    command = launcher.mcp_entry(as_list=client.command_is_list)
    return command | client.mcp_options | dict(current or {}) | command  # first for its place, last for its value


def plan_permission(plan: SetupPlan, client: Setup, *, wanted: bool) -> None:
    permission = client.permission
    with _editing(plan, client, client.hooks_file) as file:
        allowed = _list_at(file.settings, _ALLOWED)
        if permission in allowed:
            plan.found(permission)
            if not wanted and permission not in plan.theirs:
                file.drop((*_ALLOWED, allowed.index(permission)))
        elif wanted:
            file.expect(_ALLOWED, list)
            file.settings.append(_ALLOWED, permission)


class _File:
    def __init__(self, plan: SetupPlan, path: Path, settings: JsonText) -> None:
        self._plan = plan
        self._path = path
        self.settings = settings

    def expect(self, keys: Keys, kind: type) -> None:
        """Refuse a file in which these keys lead to something that Chain cannot add to."""
        if len(keys) > 1:
            self.expect(keys[:-1], dict)
        value = self.settings.get(keys)
        if value is not None and not isinstance(value, kind):
            name = ".".join(map(str, keys))
            wanted = "a list" if kind is list else "an object"
            raise Refused("broken_file", f"In {self._path}, `{name}` must be {wanted}.", LEFT_ALONE)
        if value in ([], {}):
            self._plan.found(self._name(keys))

    def _name(self, keys: Keys) -> str:
        """Name an entry as the receipt does."""
        return str((str(self._path), *keys))

    def put_default(self, keys: Keys, value: object) -> None:
        if self.settings.get(keys) is None:
            self.settings.put(keys, value)
        else:
            self._plan.found(self._name(keys))

    def drop_own(self, keys: Keys) -> None:
        """Take out an entry, unless it was there before Chain."""
        if self._name(keys) not in self._plan.theirs:
            self.drop(keys)

    def drop(self, keys: Keys) -> None:
        """Take out an entry, and the lists and objects that were made only to hold it."""
        self.settings.drop(keys)
        above = keys[:-1]
        if above and not self.settings.get(above):
            self.drop_own(above)


@contextmanager
def _editing(plan: SetupPlan, client: Setup, path: Path) -> Iterator[_File]:
    before = plan.read(path)
    settings = parse_settings(client, path, before)
    if before is not None and not settings.value:
        plan.found(path)
    parsed = settings.text
    yield _File(plan, path, settings)
    if settings.text != parsed:
        is_spent = settings.text == "{}\n" and not plan.must_keep(path)
        plan.write(path, None if is_spent else settings.text)


def _list_at(settings: JsonText, keys: Keys) -> list[Any]:
    value = settings.get(keys)
    return value if isinstance(value, list) else []
