"""What `chain setup` has to know of a client. Each client's `setup.describe` says it; `hub.agents.setup` edits."""

import shutil
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from hub.clients.registry import CLIENTS

MARK = "Written by `chain setup`"
NOTICE = f"{MARK}, which replaces this file. Delete this line to make the file yours."


@dataclass(frozen=True)
class SlashCommand:
    name: str
    description: str
    hint: str  # for its argument
    prompt: str  # `{words}` stands for the argument


@dataclass(frozen=True)
class OffSwitch:
    """The client's own setting that stops every hook."""

    file: Path
    key: str  # dotted
    value: bool
    in_project: tuple[str, ...] = ()  # a checkout's files that can set it too, the strongest first


@dataclass(frozen=True)
class Obstacle:
    """Why a client that is connected runs none of Chain's hooks in some folder."""

    cause: str
    remedy: str
    is_asked: bool = False  # the client will put the question to the user by itself


@dataclass(frozen=True)
class Setup:
    name: str
    hooks_file: Path  # JSON settings, or where the plugin goes
    mcp_file: Path  # JSON or TOML
    mcp_options: dict[str, object] = field(default_factory=dict)
    servers_key: str = "mcpServers"  # in a JSON `mcp_file`
    command_is_list: bool = False  # a server's `command` holds its arguments too
    events: tuple[str, ...] = ()
    timeout: int = 0  # in the client's own unit
    hooks_version: int | None = None  # the `version` without which the client refuses the hooks file
    has_groups: bool = True  # an event lists groups of handlers, and not the handlers themselves
    may_get_heredoc: bool = False  # the payload may come as a here-document, added to the end of a hook's line
    plugin: Path | None = None  # the script to install, for a client without command hooks
    off_switch: OffSwitch | None = None
    obstacle: Callable[[Path], Obstacle | None] | None = None  # finds anything else that stops them in a folder
    allows_comments: bool = False  # in its JSON
    allows_trailing_commas: bool = False
    permission: str = ""  # the entry of `permissions.allow` that lets the agent call Chain's tools
    # Gives the files of one command, the main one first.
    command_files: Callable[["Setup", SlashCommand], dict[Path, str]] | None = None
    commands_are_skills: bool = False
    reads_shared_skills: bool = True
    needs_trust: bool = False  # it skips hooks until the user has accepted them
    needs_warm_server: bool = False  # it does not wait for an MCP server that starts slowly
    limits: str = ""  # what checks cannot do there, as `chain doctor` says it

    @property
    def title(self) -> str:
        return CLIENTS[self.name].title

    @property
    def folder(self) -> Path:
        return Path(CLIENTS[self.name].path())

    @property
    def skills(self) -> Path:
        return self.folder / "skills"

    @property
    def on_path(self) -> bool:
        return shutil.which(CLIENTS[self.name].command) is not None

    @property
    def installed(self) -> bool:
        # An editor's extension has the folder and no command.
        return self.on_path or self.folder.is_dir()

    def other_skills(self, name: str) -> list[Path]:
        """Return where else the client would find a skill of this name. One of Chain's must not hide it."""
        return [Path.home() / ".agents" / "skills" / name] if self.reads_shared_skills else []


def all_setups() -> list[Setup]:
    return [client.module("setup").describe(Path(client.path())) for client in CLIENTS.values()]


def skill_command(setup: Setup, command: SlashCommand) -> dict[Path, str]:
    """Return a command as a skill that only the user can call. A client may have a /memory of its own."""
    name = "chain-memory" if command.name == "memory" else command.name
    fields = [f"name: {name}", f"description: {command.description}", "disable-model-invocation: true"]
    prompt = command.prompt.format(words=f"whatever follows `/{name}` in their message.")
    return {setup.skills / name / "SKILL.md": marked_markdown(fields, prompt)}


def marked_markdown(fields: list[str], body: str) -> str:
    """Return a Markdown file whose front matter says that it is Chain's."""
    return "\n".join(["---", f"# {NOTICE}", *fields, "---", "", body, ""])
