"""The files that are wholly Chain's: slash commands and a client's plugin. Each carries a mark that says so."""

import json
import os
import re
from pathlib import Path

from hub.agents.setup.launcher import Launcher
from hub.agents.setup.plan import SetupPlan
from hub.clients.setup import MARK, NOTICE, Setup, SlashCommand
from hub.errors import Refused
from hub.home.files import read_bytes, read_verbatim
from hub.home.paths import Home, is_within, with_tilde

_LAUNCHER_LINE = re.compile(r"^const CHAIN = (.*);$", re.MULTILINE)

_COMMANDS = (
    SlashCommand(
        "learn",
        "Record a lesson in Chain, for you to review",
        "[what went wrong | pending | show ID]",
        """\
The user wants to record a lesson with the tools of the `chain` MCP server. Their words, if any: {words}

- If the words are `pending` or `review`, call `learning_list` and show each id with its rule.
- If they are `show ID`, call `show`. If they are `draft ID`, call `learning_draft_rule`.
- If they ask to approve or reject, do not do it: tell the user to run `chain review` in their own terminal.
- Otherwise call `capture`, once for each lesson. Take the lesson from their words; if there are none, from the
  corrections and mistakes in this conversation. Give `summary` as one specific rule, `said` as the user's own words,
  verbatim, and `details` as what happened.
  Add `paths` or `commands` only if the rule is limited to them. If there is no lesson, say so and capture nothing.

Then quote what you captured, and say that it takes effect once they approve it with `chain review`.""",
    ),
    SlashCommand(
        "recall",
        "Find what Chain has learned about a subject",
        "[question]",
        """\
The user wants to know what has been learned before. Their words, if any: {words}

With words, call the `search` tool of the `chain` MCP server with them. Without, call its `recall` tool with the
current task and the files that it concerns. List the learnings that bear on it, each with its id, and follow them
from here on. If none does, say so.""",
    ),
    SlashCommand(
        "memory",
        "List this project's learnings in Chain",
        "[subject]",
        """\
The user wants to see what Chain remembers here. The subject, if any: {words}

Call the `search` tool of the `chain` MCP server with that subject, or with no query to list everything. Show each
learning on one line with its id, this project's first. Add that `chain hub` opens them all in the browser.""",
    ),
)


def plan_commands(plan: SetupPlan, client: Setup, home: Home, *, wanted: bool) -> None:
    if client.command_files is None:
        return
    if client.commands_are_skills and is_within(str(client.skills), home.root):
        if wanted:
            plan.notes.append("Chain's commands were not added: its skills folder is the home's.")
        return
    for command in _COMMANDS:
        _plan_command(plan, client, client.command_files(client, command), wanted=wanted)


def plan_plugin(plan: SetupPlan, client: Setup, launcher: Launcher | None) -> None:
    if not _is_free(client.hooks_file):
        if launcher:
            cause = f"{client.hooks_file} is not Chain's."
            raise Refused("name_taken", cause, "Rename it and run `chain setup` again.")
    elif launcher and client.plugin:
        plan.write(client.hooks_file, _plugin_text(client.plugin, launcher))
    else:
        plan.write(client.hooks_file, None)


def launcher_in_plugin(client: Setup) -> Launcher | None:
    text = read_verbatim(client.hooks_file) or ""
    line = _LAUNCHER_LINE.search(text)
    if not line or MARK not in text:
        return None
    try:
        fields = json.loads(line[1])
        return Launcher(tuple(fields["program"]), fields["home"])
    except (ValueError, KeyError, TypeError):
        return None


def _plugin_text(source: Path, launcher: Launcher) -> str:
    fields = json.dumps({"program": launcher.program, "home": launcher.home})
    script = _LAUNCHER_LINE.sub(lambda _: f"const CHAIN = {fields};", source.read_text("utf-8"))
    return f"// {NOTICE}\n{script}"


def _plan_command(plan: SetupPlan, client: Setup, files: dict[Path, str], *, wanted: bool) -> None:
    """Write or remove one command's files. All are left alone if the user has a command of that name."""
    main = next(iter(files))
    if not _is_free(main) or (wanted and _would_hide(client, main)):
        if wanted:
            plan.notes.append(f"{with_tilde(str(main))} was not written: you have a command or skill of that name.")
        return
    for path, text in files.items():
        if _is_free(path):
            plan.write(path, text if wanted else None)


def _is_free(path: Path) -> bool:
    """Return whether Chain may write here: there is no file, or it carries the mark."""
    if not os.path.lexists(path):
        return True
    return path.is_file() and MARK.encode() in (read_bytes(path) or b"")


def _would_hide(client: Setup, command: Path) -> bool:
    """Return whether the user has a skill that answers to this command's name."""
    if client.commands_are_skills:
        return any(skill.exists() for skill in client.other_skills(command.parent.name))
    return command.parent.name == "commands" and (client.skills / command.stem).exists()
