"""The lists of commands that `chain --help` and `chain help --all` print. They fit a terminal of 80 columns."""

import difflib

from hub.cli.catalogue import COMMANDS, EVERY_DAY, GROUPS

USAGE = "chain [COMMAND] [options]"
PURPOSE = "Correct a coding agent once: review the lesson, and Chain stops the repeat."

_OPTIONS = """Options:
  --json             Print one JSON value
  --chain-home PATH  Use another home
  --version          Print the version"""
_EXAMPLE = """Example:
  chain note "Use pnpm, never npm"
  chain review"""

# The words that people try first, from other tools, by the command that does it here.
_ALSO_CALLED = {
    "learnings": ("list", "ls", "rules", "lessons"),
    "note TEXT": ("add", "new", "create", "learn", "remember"),
    "undo ID": ("remove", "rm", "delete", "forget", "revert"),
    "mute ID": ("disable", "pause"),
    "search QUERY": ("find", "grep"),
    "hub": ("serve", "ui", "web", "open", "dashboard"),
    "start": ("install", "link"),
    "setup": ("connect",),
    "setup --remove": ("uninstall", "disconnect"),
    "memory unlink": ("unlink",),
    "memory list": ("projects",),
    "config get": ("settings",),
    "--version": ("version",),
}


def everyday_help() -> str:
    others = len(COMMANDS) - len(GROUPS[EVERY_DAY])
    more = f"`chain help --all` lists {others} more commands; `chain help COMMAND` explains one."
    return _page([_group(EVERY_DAY), _OPTIONS, _EXAMPLE, more])


def whole_help() -> str:
    return _page([*map(_group, GROUPS), _OPTIONS, "`chain help COMMAND` explains one, with examples."])


def unknown_command(name: str) -> str:
    near = [command for command, words in _ALSO_CALLED.items() if name.lower() in words]
    if " " in name.strip() and name.split()[0] not in COMMANDS:  # a rule, typed without its command
        near = ["note TEXT"]
    near = near or difflib.get_close_matches(name, COMMANDS, n=1)
    advice = f"Did you mean `chain {near[0]}`?" if near else "`chain help --all` lists them."
    return f"there is no command {name!r}. {advice}"


def _page(sections: list[str]) -> str:
    opening = f"{PURPOSE}\n`chain` alone says what waits and what to do next."
    return "\n\n".join([f"usage: {USAGE}", opening, *sections])


def _group(title: str) -> str:
    rows = [f"  {name:<12}{purpose}" for name, purpose in GROUPS[title].items()]
    return "\n".join([f"{title}:", *rows])
