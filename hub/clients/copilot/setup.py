"""How Copilot CLI is connected."""

from pathlib import Path

from hub.clients.setup import OffSwitch, Setup, skill_command

_TOOL_EVENTS = ("PreToolUse", "PostToolUse", "PostToolUseFailure")
_PROJECT_SETTINGS = (
    ".github/copilot/settings.local.json",
    ".github/copilot/settings.json",
    ".claude/settings.local.json",
    ".claude/settings.json",
)


def describe(folder: Path) -> Setup:
    return Setup(
        name="copilot",
        hooks_file=folder / "hooks" / "chain.json",
        mcp_file=folder / "mcp-config.json",
        mcp_options={"type": "local", "tools": ["*"]},
        events=("SessionStart", "SubagentStart", "PreCompact", "UserPromptSubmit", *_TOOL_EVENTS, "Stop"),
        timeout=5,
        hooks_version=1,
        off_switch=OffSwitch(folder / "settings.json", "disableAllHooks", True, in_project=_PROJECT_SETTINGS),
        allows_comments=True,
        command_files=skill_command,
        commands_are_skills=True,
        needs_warm_server=True,  # it greets a slow server again in an older protocol, which the server then refuses
        # No setting allows a server's tools everywhere. A hook could, but would overrule the user's `--deny-tool`.
        limits="It asks before the agent may capture; headless, start it with `--allow-tool=chain`.",
    )
