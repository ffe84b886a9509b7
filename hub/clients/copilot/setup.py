"""How Copilot CLI is connected."""

from pathlib import Path

from hub.clients.setup import OffSwitch, Setup, skill_command

_TOOL_EVENTS = ("PreToolUse", "PostToolUse", "PostToolUseFailure")


def describe(folder: Path) -> Setup:
    return Setup(
        name="copilot",
        hooks_file=folder / "hooks" / "chain.json",
        mcp_file=folder / "mcp-config.json",
        mcp_options={"type": "local", "tools": ["*"]},
        events=("SessionStart", "SubagentStart", "PreCompact", "UserPromptSubmit", *_TOOL_EVENTS, "Stop"),
        timeout=5,
        hooks_version=1,
        off_switch=OffSwitch(folder / "settings.json", "disableAllHooks", True),
        allows_comments=True,
        command_files=skill_command,
        commands_are_skills=True,
        needs_warm_server=True,  # it greets a slow server again in an older protocol, which the server then refuses
    )
