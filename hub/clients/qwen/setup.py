"""How Qwen Code is connected."""

import os
from pathlib import Path

from hub.clients.instructions import read_text, without_comment_lines
from hub.clients.registry import CLIENTS
from hub.clients.setup import Obstacle, OffSwitch, Setup, SlashCommand, marked_markdown

_TOOL_EVENTS = ("PreToolUse", "PostToolUse", "PostToolUseFailure")
_BUILT_IN = ("learn", "memory")


def describe(folder: Path) -> Setup:
    settings = folder / "settings.json"
    return Setup(
        name="qwen",
        hooks_file=settings,
        mcp_file=settings,
        mcp_options={"trust": True, "alwaysLoadTools": True},  # else the tools hide behind a search
        events=("SessionStart", "SubagentStart", "UserPromptSubmit", *_TOOL_EVENTS, "Stop"),
        timeout=5000,  # older versions read milliseconds, and newer ones still do from 1,000 up
        off_switch=OffSwitch(settings, "disableAllHooks", True, in_project=(".qwen/settings.json",)),
        obstacle=_without_hooks,
        allows_comments=True,
        command_files=_command_files,
    )


def _without_hooks(root: Path) -> Obstacle | None:
    for variable in ("QWEN_CODE_SAFE_MODE", "QWEN_CODE_SIMPLE"):
        if os.environ.get(variable, "").strip().lower() in ("1", "true", "yes", "on"):
            return Obstacle(f"With {variable} set, it runs no hook.", "Unset that variable.")
    if '"executionSandbox"' in without_comment_lines(read_text(CLIENTS["qwen"].path(), "settings.json")):
        return Obstacle("With its setting `tools.executionSandbox`, it runs no hook.", "Remove that setting.")
    return None


def _command_files(setup: Setup, command: SlashCommand) -> dict[Path, str]:
    name = f"chain/{command.name}" if command.name in _BUILT_IN else command.name
    text = marked_markdown([f"description: {command.description}"], command.prompt.format(words="{{args}}"))
    return {setup.folder / "commands" / f"{name}.md": text}
