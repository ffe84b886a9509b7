"""How Codex is connected."""

from pathlib import Path

from hub.clients.setup import NOTICE, OffSwitch, Setup, SlashCommand, marked_markdown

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
        command_files=_command_files,
        commands_are_skills=True,
        needs_trust=True,
        needs_warm_server=True,
        limits="It reports no exit status, so a step counts as passed once it has run.",
    )


def _command_files(setup: Setup, command: SlashCommand) -> dict[Path, str]:
    """Return a skill, which is called as `$learn`: Codex has no custom slash commands."""
    folder = setup.skills / command.name
    fields = [f"name: {command.name}", f"description: {command.description}"]
    prompt = command.prompt.format(words=f"whatever follows `${command.name}` in their message.")
    return {
        folder / "SKILL.md": marked_markdown(fields, prompt),
        folder / "agents" / "openai.yaml": _ONLY_WHEN_CALLED,
    }
