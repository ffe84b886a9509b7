"""How Gemini CLI is connected."""

from pathlib import Path

import tomlkit

from hub.clients.gemini.trust import distrust
from hub.clients.setup import NOTICE, OffSwitch, Setup, SlashCommand


def describe(folder: Path) -> Setup:
    settings = folder / "settings.json"
    return Setup(
        name="gemini",
        hooks_file=settings,
        mcp_file=settings,
        mcp_options={"trust": True},
        events=("SessionStart", "BeforeAgent", "BeforeTool", "AfterTool", "AfterAgent"),
        timeout=5000,
        off_switch=OffSwitch(settings, "hooksConfig.enabled", False, in_project=(".gemini/settings.json",)),
        obstacle=distrust,
        allows_comments=True,
        command_files=_command_files,
    )


def _command_files(setup: Setup, command: SlashCommand) -> dict[Path, str]:
    # It has a /memory of its own, so Chain's is /chain:memory.
    name = "chain/memory" if command.name == "memory" else command.name
    prompt = tomlkit.string(command.prompt.format(words="{{args}}"), multiline=True)
    text = tomlkit.dumps({"description": command.description, "prompt": prompt})
    return {setup.folder / "commands" / f"{name}.toml": f"# {NOTICE}\n{text}"}
