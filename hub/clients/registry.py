"""The agent clients that Chain works with, as plain data.

A client is an entry here and a folder of the same name beside this file. Each module of that folder is imported only
when it is needed, and this one imports almost nothing, because `capture` and every hook load it.
"""

from __future__ import annotations

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

SHARED_INSTRUCTIONS = "AGENTS.md"
# Chain runs a client as a model in a folder named so. Hooks and `scan` know it by that, whatever its environment.
DRAFTING_PREFIX = "chain-drafting-"


class Borrowing:
    """A client also runs the hooks in another's settings, with payloads of its own. These are its marks."""

    def __init__(self, owner: str, *, key: str, variable: str = "") -> None:
        self.owner = owner
        self._key = key  # of its payloads. A variable alone may be inherited by a client that it has started.
        self._variable = variable

    def marks(self, payload: dict[str, object]) -> bool:
        return self._key in payload and (not self._variable or self._variable in os.environ)


class Client:
    """What other packages know of a client. It is no dataclass, because importing those takes too long."""

    def __init__(
        self,
        name: str,
        title: str,
        *,
        folder: str,
        folder_variable: str = "",
        subfolder: str = "",
        command: str = "",
        mcp_name: str,
        provider: str = "",
        instruction_files: tuple[str, ...] = (),
        session_variables: tuple[str, ...] = (),
        shell_variables: tuple[str, ...] = (),
        nesting_variables: tuple[str, ...] = (),
        mcp_session_variable: str = "",
        deciding_prompts: tuple[str, ...] = (),
        borrows: Borrowing | None = None,
        takes_exports: bool = False,
    ) -> None:
        self.name = name  # also its folder here
        self.command = command or name  # that starts its agent
        self.title = title
        self._folder = folder
        self.folder_variable = folder_variable  # moves its folder
        self._subfolder = subfolder
        self.mcp_name = mcp_name  # what it calls itself to an MCP server
        self.provider = provider  # whose models it reaches, as in `provider/model`; "*" for anyone's
        self.instruction_files = instruction_files  # its own, in a project
        self.session_variables = session_variables  # hold the session's id in its shell
        self.nesting_variables = nesting_variables + session_variables  # a client that Chain starts must not inherit
        self.shell_variables = shell_variables + self.nesting_variables  # any of them marks its shell
        self.mcp_session_variable = mcp_session_variable  # holds the session's id for an MCP server
        self.deciding_prompts = deciding_prompts  # its slash commands that decide on a proposal
        self.borrows = borrows
        self.takes_exports = takes_exports  # its folder has an `export` module

    def path(self, *names: str) -> str:
        """Return a path in the folder that holds the user's settings for this client."""
        top = os.environ.get(self.folder_variable) or self._folder
        return os.path.abspath(os.path.join(os.path.expanduser(top), self._subfolder, *names))

    def module(self, part: str) -> Any:
        """Import one module of its folder: `hooks`, `instructions`, `transcript`, `setup`, `ask` or `export`."""
        name = f"hub.clients.{self.name}.{part}"
        __import__(name)
        return sys.modules[name]


_ALL = (
    Client(
        "claude",
        "Claude Code",
        folder="~/.claude",
        folder_variable="CLAUDE_CONFIG_DIR",
        mcp_name="claude-code",
        provider="anthropic",
        instruction_files=("CLAUDE.md", ".claude/CLAUDE.md"),
        session_variables=("CLAUDE_CODE_SESSION_ID",),
        nesting_variables=("CLAUDECODE",),
        mcp_session_variable="CLAUDE_CODE_SESSION_ID",
        takes_exports=True,
    ),
    Client(
        "codex",
        "Codex",
        folder="~/.codex",
        folder_variable="CODEX_HOME",
        mcp_name="codex-mcp-client",
        provider="openai-codex",
        session_variables=("CODEX_THREAD_ID", "CODEX_SESSION_ID"),
        shell_variables=("CODEX_CI", "CODEX_SANDBOX_NETWORK_DISABLED"),
    ),
    Client(
        "gemini",
        "Gemini CLI",
        folder="~",
        folder_variable="GEMINI_CLI_HOME",
        subfolder=".gemini",
        mcp_name="gemini-cli-mcp-client",
        provider="google",
        instruction_files=("GEMINI.md",),
        shell_variables=("GEMINI_CLI",),
    ),
    Client(
        "pi",
        "Pi",
        folder="~/.pi/agent",
        folder_variable="PI_CODING_AGENT_DIR",
        mcp_name="pi",
        provider="*",
        session_variables=("PI_SESSION_ID",),
        shell_variables=("PI_CODING_AGENT", "PI_SESSION_FILE"),
        deciding_prompts=("/learn approve", "/learn reject", "/learn undo", "/learn link"),
    ),
    Client(
        "qwen",
        "Qwen Code",
        folder="~/.qwen",
        folder_variable="QWEN_HOME",
        mcp_name="qwen-cli-mcp-client-chain",
        instruction_files=("QWEN.md",),
        session_variables=("QWEN_CODE_SESSION_ID",),
        nesting_variables=("QWEN_CODE",),
        mcp_session_variable="QWEN_CODE_SESSION_ID",
    ),
    Client(
        "opencode",
        "OpenCode",
        folder="~/.config",
        folder_variable="XDG_CONFIG_HOME",
        subfolder="opencode",
        mcp_name="opencode",
        session_variables=("OPENCODE_SESSION_ID",),  # set by Chain's plugin
        shell_variables=("OPENCODE",),
    ),
    Client(
        "copilot",
        "Copilot CLI",
        folder="~/.copilot",
        folder_variable="COPILOT_HOME",
        mcp_name="copilot-cli",
        provider="github-copilot",
        session_variables=("COPILOT_AGENT_SESSION_ID",),
        nesting_variables=("COPILOT_CLI",),
        mcp_session_variable="COPILOT_AGENT_SESSION_ID",
        borrows=Borrowing("claude", key="timestamp", variable="COPILOT_PROJECT_DIR"),
        takes_exports=True,
    ),
    Client(
        "cursor",
        "Cursor",
        folder="~/.cursor",
        command="cursor-agent",
        mcp_name="Cursor",
        session_variables=("CURSOR_CONVERSATION_ID",),
        nesting_variables=("CURSOR_AGENT",),
        borrows=Borrowing("claude", key="cursor_version"),
        takes_exports=True,
    ),
)
CLIENTS = {client.name: client for client in _ALL}
EXAMPLE = _ALL[0].name  # for help and remedies


def titles(conjunction: str = "and") -> str:
    """List every client for a message, as in "A, B and C"."""
    *others, last = (client.title for client in _ALL)
    return f"{', '.join(others)} {conjunction} {last}"


def instruction_files() -> list[str]:
    """Return the instruction files that clients load from a project, the shared one first."""
    files = [SHARED_INSTRUCTIONS]
    for client in _ALL:
        files += client.instruction_files
    return sorted(files, key=os.path.dirname)


def instruction_names() -> list[str]:
    """Return those of the instruction files that lie at the top of a project."""
    return [file for file in instruction_files() if "/" not in file]


def session_from_environment() -> str | None:
    """Return the id of the session whose shell this is, if its client tells it."""
    for client in _ALL:
        for variable in client.session_variables:
            if session := os.environ.get(variable):
                return session
    return None


def agent_from_environment() -> str | None:
    """Return the client whose shell this is, or None for a person's.

    A command can unset the variables, so this stops accidents only.
    """
    for client in _ALL:
        if any(map(os.environ.get, client.shell_variables)):
            return client.name
    return "other" if os.environ.get("AI_AGENT") else None
