"""How Claude Code is connected."""

import os
from pathlib import Path

from hub.clients.claude.instructions import MANAGED_SETTINGS
from hub.clients.registry import CLIENTS
from hub.clients.setup import Obstacle, OffSwitch, Setup, SlashCommand, marked_markdown
from hub.home.files import read_disposable

_TOOL_EVENTS = ("PreToolUse", "PostToolUse", "PostToolUseFailure")
_PROJECT_SETTINGS = (".claude/settings.local.json", ".claude/settings.json")


def describe(folder: Path) -> Setup:
    settings = folder / "settings.json"
    # Its servers are listed beside the usual folder, but inside one that the user has chosen.
    is_chosen = os.environ.get(CLIENTS["claude"].folder_variable)
    servers_folder = folder if is_chosen else folder.parent
    return Setup(
        name="claude",
        hooks_file=settings,
        mcp_file=servers_folder / ".claude.json",
        mcp_options={"alwaysLoad": True},  # else the tools hide behind a search
        events=("SessionStart", "SubagentStart", "UserPromptSubmit", *_TOOL_EVENTS, "Stop"),
        timeout=5,
        may_get_heredoc=True,  # when Cursor runs these hooks
        off_switch=OffSwitch(settings, "disableAllHooks", True, in_project=_PROJECT_SETTINGS),
        obstacle=_policy,
        permission="mcp__chain",  # else it asks before each capture, and refuses one when headless
        command_files=_command_files,
        reads_shared_skills=False,
    )


def _policy(root: Path) -> Obstacle | None:
    for file in MANAGED_SETTINGS:
        for key in ("disableAllHooks", "allowManagedHooksOnly"):
            if read_disposable(file).get(key) is True:
                return Obstacle(f"`{key}` in {file} stops your hooks.", "Ask whoever manages this machine.")
    return None


def _command_files(setup: Setup, command: SlashCommand) -> dict[Path, str]:
    # It has a /memory of its own, so Chain's is /chain:memory.
    name = "chain/memory" if command.name == "memory" else command.name
    fields = [
        f"description: {command.description}",
        f'argument-hint: "{command.hint}"',
        "disable-model-invocation: true",
    ]
    prompt = command.prompt.format(words="$ARGUMENTS")
    return {setup.folder / "commands" / f"{name}.md": marked_markdown(fields, prompt)}
