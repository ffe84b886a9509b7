"""The files that are wholly Chain's: slash commands and the Pi extension. Each carries a mark that says so."""

import json
import os
import re
from pathlib import Path

import tomlkit

from hub.agents.clients import Client
from hub.agents.setup.launcher import Launcher
from hub.agents.setup.plan import SetupPlan
from hub.errors import Refused
from hub.home.files import read_bytes
from hub.home.paths import Home, is_within, with_tilde

MARK = "Written by `chain setup`"
_NOTICE = f"{MARK}, which replaces this file. Delete this line to make the file yours."
_EXTENSION = Path(__file__).parents[2] / "clients/pi/extension.js"
_LAUNCHER_LINE = re.compile(r"^const CHAIN = (.*);$", re.MULTILINE)

# Each command's description, the hint for its argument, and its prompt.
_COMMANDS = {
    "learn": (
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
    "recall": (
        "Find what Chain has learned about a subject",
        "[question]",
        """\
The user wants to know what has been learned before. Their words, if any: {words}

With words, call the `search` tool of the `chain` MCP server with them. Without, call its `recall` tool with the
current task and the files that it concerns. List the learnings that bear on it, each with its id, and follow them
from here on. If none does, say so.""",
    ),
    "memory": (
        "List this project's learnings in Chain",
        "[subject]",
        """\
The user wants to see what Chain remembers here. The subject, if any: {words}

Call the `search` tool of the `chain` MCP server with that subject, or with no query to list everything. Show each
learning on one line with its id, this project's first. Add that `chain hub` opens them all in the browser.""",
    ),
}


def plan_commands(plan: SetupPlan, client: Client, home: Home, *, wanted: bool) -> None:
    if client.name == "codex" and is_within(str(client.skills), home.root):
        plan.notes += ["$learn, $recall and $memory were not added: its skills folder is the home's."] if wanted else []
        return
    for path, text in _command_files(client).items():
        # A Codex command is a folder: if its SKILL.md is the user's, so is the rest.
        owner = path.parents[1] / "SKILL.md" if path.name == "openai.yaml" else path
        if _is_free(path) and _is_free(owner) and not (wanted and _would_hide(client, owner)):
            plan.write(path, text if wanted else None)
        elif wanted and path == owner:
            plan.notes.append(f"{with_tilde(str(path))} was not written: you have a command or skill of that name.")


def plan_extension(plan: SetupPlan, client: Client, launcher: Launcher | None) -> None:
    if _is_free(client.hooks_file):
        plan.write(client.hooks_file, _extension(launcher) if launcher else None)
    elif launcher:
        raise Refused("name_taken", f"{client.hooks_file} is not Chain's.", "Rename it and run `chain setup` again.")


def launcher_in_extension(text: str | None) -> Launcher | None:
    line = _LAUNCHER_LINE.search(text) if text and MARK in text else None
    try:
        fields = json.loads(line[1]) if line else None
        return Launcher(tuple(fields["program"]), fields["home"]) if fields else None
    except (ValueError, KeyError, TypeError):
        return None


def _extension(launcher: Launcher) -> str:
    line = f"const CHAIN = {json.dumps({'program': launcher.program, 'home': launcher.home})};"
    return f"// {_NOTICE}\n" + _LAUNCHER_LINE.sub(lambda _: line, _EXTENSION.read_text("utf-8"))


def _command_files(client: Client) -> dict[Path, str]:
    files = {}
    for name, (description, hint, prompt) in _COMMANDS.items():
        # Claude Code and Gemini CLI have a /memory of their own, so there ours is /chain:memory.
        stem = client.folder / "commands" / ("chain/memory" if name == "memory" else name)
        if client.name == "claude":
            fields = f'description: {description}\nargument-hint: "{hint}"\ndisable-model-invocation: true'
            files[stem.with_suffix(".md")] = _markdown(fields, prompt.format(words="$ARGUMENTS"))
        elif client.name == "gemini":
            body = tomlkit.string(prompt.format(words="{{args}}"), multiline=True)
            files[stem.with_suffix(".toml")] = f"# {_NOTICE}\n" + tomlkit.dumps(
                {"description": description, "prompt": body}
            )
        elif client.name == "codex":  # it has no custom slash commands; a skill is called as $learn
            body_text = prompt.format(words=f"whatever follows `${name}` in their message.")
            files[client.skills / name / "SKILL.md"] = _markdown(f"name: {name}\ndescription: {description}", body_text)
            files[client.skills / name / "agents" / "openai.yaml"] = (
                f"# {_NOTICE}\npolicy:\n  allow_implicit_invocation: false\n"
            )
    return files


def _markdown(fields: str, body: str) -> str:
    return f"---\n# {_NOTICE}\n{fields}\n---\n\n{body}\n"


def _is_free(path: Path) -> bool:
    return not os.path.lexists(path) or (path.is_file() and MARK.encode() in (read_bytes(path) or b""))


def _would_hide(client: Client, command: Path) -> bool:
    """Whether the user has a skill that answers to this command's name."""
    if command.name == "SKILL.md":
        return any((folder / command.parent.name).exists() for folder in client.other_skill_folders)
    return command.parent.name == "commands" and (client.skills / command.stem).exists()
