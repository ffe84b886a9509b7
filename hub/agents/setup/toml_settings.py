"""Chain's MCP server in the TOML settings of a client."""

import re
import tomllib
from pathlib import Path
from typing import Any

import tomlkit

from hub.agents.setup.json_settings import LEFT_ALONE, server_entry
from hub.agents.setup.launcher import Launcher, launcher_in_mcp
from hub.agents.setup.plan import SetupPlan
from hub.clients.setup import Setup
from hub.errors import Refused

SERVER = ("mcp_servers", "chain")
# Our table or one below it, up to its last key: comments after that belong to whatever follows.
_OUR_TABLE = re.compile(
    r"(?:^\r?\n)?^\[mcp_servers\.chain[.\]].*\n?(?:(?:[ \t]*(?:#.*)?\r?\n)*[ \t]*[^\s#\[].*\n?)*", re.M
)


def parse_config(path: Path, text: str | None) -> dict[str, Any]:
    try:
        config = tomllib.loads((text or "").removeprefix("\ufeff"))
    except (ValueError, RecursionError) as error:
        raise Refused("broken_file", f"{path} is not valid TOML: {error}.", LEFT_ALONE) from None
    if not isinstance(config.setdefault("mcp_servers", {}), dict):
        raise Refused("broken_file", f"In {path}, `mcp_servers` must be a table.", LEFT_ALONE)
    return config


def plan_server(plan: SetupPlan, client: Setup, launcher: Launcher | None) -> None:
    path = client.mcp_file
    before = plan.read(path)
    if before == "":
        plan.found(path)
    wanted = parse_config(path, before)
    current = wanted["mcp_servers"].pop("chain", None)
    entry = server_entry(client, launcher, current) if launcher else None
    if entry == current or not (launcher or launcher_in_mcp(current)):
        return
    if entry:
        wanted["mcp_servers"]["chain"] = entry
    after = _rewritten(path, before or "", wanted, is_listed=bool(current))
    plan.write(path, after if after or plan.must_keep(path) else None)


def _rewritten(path: Path, before: str, wanted: dict[str, Any], *, is_listed: bool) -> str:
    """Change as little of the text as will make it mean `wanted`. `is_listed`: it has Chain's entry already."""
    text = before.removeprefix("\ufeff")
    entry = wanted["mcp_servers"].get("chain")
    # Whole lines are added and cut where that is enough, since tomlkit cuts a table with the comments after it.
    after = text
    if entry is None:
        after = _cut(text)
    elif not is_listed:
        after = _appended(text, entry)
    if not _means(path, after, wanted):
        after = _edited(text, entry)
    if not _means(path, after, wanted):
        raise Refused("broken_file", f"Chain cannot edit `mcp_servers` as {path} spells it.", LEFT_ALONE)
    byte_order_mark = before.removesuffix(text)
    return byte_order_mark + after


def _appended(text: str, entry: dict[str, object]) -> str:
    table = f"[mcp_servers.chain]\n{tomlkit.dumps(entry)}"
    if text:
        table = f"\n{table}" if text.endswith("\n") else f"\n\n{table.rstrip()}"
    if "\r\n" in text:
        table = table.replace("\n", "\r\n")
    return text + table


def _cut(text: str) -> str:
    rest = _OUR_TABLE.sub("", text)
    return rest if text.endswith("\n") else rest.removesuffix("\n").removesuffix("\r")


def _edited(text: str, entry: dict[str, object] | None) -> str:
    document = tomlkit.parse(text)
    servers: Any = document["mcp_servers"]
    if entry is None:
        del servers["chain"]
    elif "chain" in servers:
        for key, value in entry.items():
            if servers["chain"].get(key) != value:
                servers["chain"][key] = value
    else:
        servers["chain"] = entry
    return document.as_string()


def _means(path: Path, text: str, wanted: dict[str, Any]) -> bool:
    try:
        return parse_config(path, text) == wanted
    except Refused:
        return False
