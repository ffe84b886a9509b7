"""How OpenCode is connected."""

import os
from pathlib import Path

from hub.clients.instructions import read_text
from hub.clients.setup import Obstacle, Setup, SlashCommand, marked_markdown

_SETTINGS = ("opencode.json", "opencode.jsonc", "config.json")  # it merges them all


def describe(folder: Path) -> Setup:
    return Setup(
        name="opencode",
        hooks_file=folder / "plugins" / "chain.js",
        plugin=Path(__file__).with_name("plugin.js"),
        mcp_file=folder / _settings_name(folder),
        mcp_options={"type": "local"},
        servers_key="mcp",
        command_is_list=True,
        allows_comments=True,
        allows_trailing_commas=True,
        obstacle=_without_plugins,
        command_files=_command_files,
        limits="`opencode run` cannot be sent back to work, so there you are told of a step that is still due.",
    )


def _without_plugins(root: Path) -> Obstacle | None:
    if os.environ.get("OPENCODE_PURE", "").lower() in ("1", "true"):
        return Obstacle("With OPENCODE_PURE set it loads no plugin, and so not Chain's.", "Unset that variable.")
    return None


def _settings_name(folder: Path) -> str:
    """Choose the file that names Chain's server already, or else the first that the user has."""
    present = [name for name in _SETTINGS if (folder / name).exists()]
    naming = [name for name in present if '"chain"' in read_text(str(folder), name)]
    return (naming or present or _SETTINGS)[0]


def _command_files(setup: Setup, command: SlashCommand) -> dict[Path, str]:
    text = marked_markdown([f"description: {command.description}"], command.prompt.format(words="$ARGUMENTS"))
    return {setup.folder / "commands" / f"{command.name}.md": text}
