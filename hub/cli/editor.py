"""Editing a proposal as a small YAML form in the user's editor."""

import os
import shlex
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import yaml

from hub.checks.clauses import parse_clauses
from hub.checks.levels import LEVELS
from hub.cli.output import interactive
from hub.errors import Invalid, Refused
from hub.home.destinations import DESTINATIONS
from hub.home.files import read_verbatim
from hub.home.yaml_text import load_mapping, split_front_matter
from hub.pipeline.review.changes import Changes
from hub.pipeline.review.views import ProposalView

_HINT = f"# destination: {', '.join(DESTINATIONS)}. enforce: {', '.join(LEVELS)}. The rule is below the dashes.\n"
_EXAMPLE_CHECK = [{"kind": "command", "commands": ["npm install"]}]


def changes_from_editor(view: ProposalView) -> Changes:
    default = "vi" if interactive() else None
    editor = os.environ.get("VISUAL") or os.environ.get("EDITOR") or default
    if editor is None:
        raise Invalid("no_editor", "No change was given, and $EDITOR is not set.", "Give a flag such as --summary.")
    shown = _fields(view)
    handle, name = tempfile.mkstemp(prefix="chain-edit-", suffix=".md")
    os.close(handle)
    form = _as_yaml(shown) + _check_hint(view)
    Path(name).write_text(f"---\n{_HINT}{form}---\n{view.summary}\n", encoding="utf-8")
    if subprocess.run(f"{editor} {shlex.quote(name)}", shell=True, check=False).returncode:
        os.remove(name)
        raise Refused("editor_failed", f"The editor ({editor}) failed.", "Nothing was changed.")
    try:
        changes = _read(read_verbatim(name) or "", shown)
    except Invalid as error:
        raise Invalid(error.code, error.cause, f"Nothing was changed; what you typed is in {name}.") from None
    os.remove(name)
    return changes


def _fields(view: ProposalView) -> dict[str, Any]:
    return {
        "destination": view.destination,
        "repo": view.project or "",
        "skill": view.asset.partition("/")[2],
        "global_file": view.global_file or "",
        **view.applies_to.lists(),
        "tags": list(view.tags),
        "enforce": view.enforce,
        "priority": view.priority,
        "check": list(view.check or ()),
    }


def _as_yaml(value: object) -> str:
    return yaml.safe_dump(value, sort_keys=False, allow_unicode=True, default_flow_style=None, width=1000)


def _check_hint(view: ProposalView) -> str:
    """Return a check in comments: the suggested one, or an example. So saving the form as it is accepts nothing."""
    if view.check and not view.suggested_check:
        return ""
    title = "The suggested check" if view.suggested_check else "An example of a check"
    lines = _as_yaml({"check": view.suggested_check or _EXAMPLE_CHECK}).splitlines()
    comments = "".join(f"# {line}\n" for line in lines)
    return f"## {title}. To use it, remove the `# ` before each line; a reminder then becomes a pause.\n{comments}"


def _read(text: str, shown: dict[str, Any]) -> Changes:
    front_matter, summary = split_front_matter(text)
    changed = {}
    for name, typed in load_mapping(front_matter or "").items():
        value = _field_value(name, typed, shown)
        if value != shown[name]:
            changed[name] = value
    return Changes.from_fields(changed | {"summary": summary})


def _field_value(name: str, typed: Any, shown: dict[str, Any]) -> Any:
    """Convert what was typed to the type of the value that the form showed."""
    if name == "check":
        return parse_clauses(typed)
    is_list = isinstance(shown.get(name), list)
    if is_list and isinstance(typed, list):
        return typed
    if name not in shown or not isinstance(typed, str):
        raise Invalid("invalid_field", f"`{name}` is not a field of this form, or has the wrong shape.", "")
    if name == "priority":
        if not typed.removeprefix("-").isdecimal():
            raise Invalid("invalid_priority", "The priority is not a whole number.", "")
        return int(typed)
    return [typed] if is_list else typed
