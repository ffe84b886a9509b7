"""The agent clients that Chain connects to, and where each keeps its user-level configuration."""

import os
import shutil
from dataclasses import dataclass, field
from pathlib import Path

NAMES = ("claude", "codex", "gemini", "pi")


@dataclass(frozen=True)
class Client:
    name: str  # also its command
    title: str
    folder: Path
    hooks_file: Path  # for Pi, which has no command hooks, the extension
    mcp_file: Path
    mcp_options: dict[str, object] = field(default_factory=dict)
    events: tuple[str, ...] = ()
    timeout: int = 0  # in the client's own unit
    other_skill_folders: tuple[Path, ...] = ()  # also read by the client: a link of ours must not hide a skill there

    @property
    def skills(self) -> Path:
        return self.folder / "skills"

    @property
    def on_path(self) -> bool:
        return shutil.which(self.name) is not None

    @property
    def installed(self) -> bool:
        # An editor's extension has the folder and no command.
        return self.on_path or self.folder.is_dir()


def all_clients() -> list[Client]:
    user = Path.home()
    shared_skills = (user / ".agents" / "skills",)
    claude = _folder("CLAUDE_CONFIG_DIR", user / ".claude")
    codex = _folder("CODEX_HOME", user / ".codex")
    gemini = _folder("GEMINI_CLI_HOME", user) / ".gemini"
    pi = _folder("PI_CODING_AGENT_DIR", user / ".pi" / "agent")
    return [
        Client(
            name="claude",
            title="Claude Code",
            folder=claude,
            hooks_file=claude / "settings.json",
            mcp_file=_folder("CLAUDE_CONFIG_DIR", user) / ".claude.json",
            mcp_options={"alwaysLoad": True},  # else the tools hide behind a search
            events=("SessionStart", "SubagentStart", "UserPromptSubmit", "PreToolUse", "Stop"),
            timeout=5,
        ),
        Client(
            name="codex",
            title="Codex",
            folder=codex,
            hooks_file=codex / "hooks.json",
            mcp_file=codex / "config.toml",
            # Codex gives a server only the variables that are named.
            mcp_options={
                "default_tools_approval_mode": "approve",
                "env_vars": ["CHAIN_CACHE_DIR", "CHAIN_DATABASE_URL"],
            },
            events=("SessionStart", "SubagentStart", "UserPromptSubmit", "PreToolUse", "Stop"),
            timeout=5,
            other_skill_folders=shared_skills,
        ),
        Client(
            name="gemini",
            title="Gemini CLI",
            folder=gemini,
            hooks_file=gemini / "settings.json",
            mcp_file=gemini / "settings.json",
            mcp_options={"trust": True},
            events=("SessionStart", "BeforeAgent", "BeforeTool", "AfterTool"),
            timeout=5000,
            other_skill_folders=shared_skills,
        ),
        Client(
            name="pi",
            title="Pi",
            folder=pi,
            hooks_file=pi / "extensions" / "chain.js",
            mcp_file=pi / "mcp.json",
            mcp_options={"exposure": "direct"},  # else the tools are reached only through a script
            other_skill_folders=shared_skills,
        ),
    ]


def _folder(variable: str, default: Path) -> Path:
    return Path(os.environ.get(variable) or default).expanduser().absolute()
