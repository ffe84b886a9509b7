"""Linking a project, so that its lessons can be written and the notes in its repository are delivered at once."""

from hub.delivery.table import publish
from hub.home.paths import Home
from hub.home.project_links import join_projects, link_folder, link_tag
from hub.home.projects import Project, locate


def link_checkout(
    home: Home, folder: str, name: str | None = None, destination: str | None = None, agents_file: str | None = None
) -> Project:
    project = link_folder(home, folder, name, destination, agents_file)
    publish(home, place=locate(home, folder))
    return project


def link_by_tag(home: Home, name: str, key: str | None = None) -> Project:
    project = link_tag(home, name, key)
    publish(home)
    return project


def join_records(home: Home, kept: str, other: str) -> Project:
    project = join_projects(home, kept, other)
    publish(home)
    return project
