"""A global instruction file: a note in the home, and a line in a file that the setting `globalFiles` allows."""

import os
from dataclasses import replace

from hub.errors import Refused
from hub.home import layout
from hub.home.destinations import GLOBAL
from hub.home.paths import with_tilde
from hub.home.projects import Project
from hub.home.settings import load_settings
from hub.pipeline.destinations.route import INSTRUCTIONS_OPENING, Route
from hub.pipeline.proposals.snapshot import Snapshot
from hub.store.tables import Proposal


def route(now: Snapshot, proposal: Proposal, project: Project | None) -> Route:
    found = Route(GLOBAL.name, layout.NOTES.relative(), line_in=proposal.global_file, opening=INSTRUCTIONS_OPENING)
    try:
        file = allowed_file(now, proposal.global_file)
    except Refused as refusal:
        return replace(found, blocked=refusal)
    return replace(found, line_file=os.path.expanduser(file))


def line_file(now: Snapshot, note_file: str, line_in: str) -> str | None:
    allowed_file(now, line_in)
    return os.path.expanduser(line_in)


def allowed_file(now: Snapshot, file: str | None) -> str:
    """Return the file as `~/…`, or refuse it if `globalFiles` does not list it."""
    wanted = os.path.abspath(os.path.expanduser(file or ""))
    listed = now.settings["globalFiles"]
    if any(os.path.normpath(os.path.expanduser(entry)) == wanted for entry in listed):
        return with_tilde(wanted)
    load_settings(now.home)  # if the settings are broken, that is the error to show
    cause = f"{file} is not in the setting globalFiles." if file else "The global destination needs a file."
    choices = ", ".join(listed) or "those listed there"
    raise Refused("global_file_not_allowed", cause, f"Give --global-file one of: {choices}.")
