"""How Codex is connected."""

import tomllib
from pathlib import Path

from hub.clients.instructions import read_text, setting
from hub.clients.registry import CLIENTS
from hub.clients.setup import NOTICE, Obstacle, OffSwitch, Setup, SlashCommand, marked_markdown

_ONLY_WHEN_CALLED = f"# {NOTICE}\npolicy:\n  allow_implicit_invocation: false\n"


def describe(folder: Path) -> Setup:
    config = folder / "config.toml"
    return Setup(
        name="codex",
        hooks_file=folder / "hooks.json",
        mcp_file=config,
        mcp_options={
            "default_tools_approval_mode": "approve",
            "env_vars": ["CHAIN_CACHE_DIR", "CHAIN_DATABASE_URL"],  # a server gets only the variables that are named
        },
        events=("SessionStart", "SubagentStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "Stop"),
        timeout=5,
        off_switch=OffSwitch(config, "features.hooks", False),
        obstacle=_switched_off,
        command_files=_command_files,
        commands_are_skills=True,
        needs_trust=True,
        needs_warm_server=True,
        limits="It reports no exit status, so a step counts as passed once it has run.",
    )


def _switched_off(root: Path) -> Obstacle | None:
    """A project's own settings count only once the project is trusted."""
    try:
        own = tomllib.loads(read_text(str(root), ".codex/config.toml"))
        users = tomllib.loads(read_text(CLIENTS["codex"].path(), "config.toml"))
    except tomllib.TOMLDecodeError:
        return None
    if setting(own, "features", "hooks") is False and setting(users, "projects", str(root), "trust_level") == "trusted":
        return Obstacle("`features.hooks` in .codex/config.toml stops all hooks.", "Remove that setting.")
    return None


def _command_files(setup: Setup, command: SlashCommand) -> dict[Path, str]:
    """Return a skill, which is called as `$learn`: Codex has no custom slash commands."""
    folder = setup.skills / command.name
    fields = [f"name: {command.name}", f"description: {command.description}"]
    prompt = command.prompt.format(words=f"whatever follows `${command.name}` in their message.")
    return {
        folder / "SKILL.md": marked_markdown(fields, prompt),
        folder / "agents" / "openai.yaml": _ONLY_WHEN_CALLED,
    }
