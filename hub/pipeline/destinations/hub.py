"""The hub-wide destination: a note in the home, and a line in one of its shared assets."""

import os

from hub.home import layout
from hub.home.assets import Asset
from hub.home.destinations import HUB
from hub.home.projects import Project
from hub.pipeline.destinations.route import Route
from hub.pipeline.proposals.snapshot import Snapshot
from hub.store.tables import Proposal


def route(now: Snapshot, proposal: Proposal, project: Project | None) -> Route:
    asset = Asset.parse(proposal.asset)
    file = now.assets.lesson_file(asset)
    return Route(HUB.name, layout.NOTES.relative(), line_in=file, line_file=file, opening=now.assets.opening(asset))


def line_file(now: Snapshot, note_file: str, line_in: str) -> str | None:
    file = os.path.normpath(line_in)
    leaves_home = os.path.isabs(file) or file.startswith(os.pardir)
    return None if leaves_home else file
