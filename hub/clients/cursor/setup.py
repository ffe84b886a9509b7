"""How Cursor is connected: the editor and its command-line agent read the same files."""

from pathlib import Path

from hub.clients.cursor.hooks import Event
from hub.clients.setup import Setup, skill_command


def describe(folder: Path) -> Setup:
    return Setup(
        name="cursor",
        hooks_file=folder / "hooks.json",
        mcp_file=folder / "mcp.json",
        events=tuple(Event.moments),
        timeout=5,
        hooks_version=1,
        has_groups=False,
        may_get_heredoc=True,
        allows_comments=True,
        command_files=skill_command,
        commands_are_skills=True,
        limits="It shows you none of Chain's notices, so look at `chain review` now and then.",
    )
