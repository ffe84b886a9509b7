"""Linking a project, so that its lessons can be written and the notes in its repository are delivered at once."""

from hub.delivery.in_force.baseline import open_baseline
from hub.delivery.in_force.lapses import read_lapses, write_lapses
from hub.delivery.table import publish
from hub.home.paths import Home
from hub.home.project_links import join_projects, link_folder, link_tag, unlink_project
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


def unlink(home: Home, name: str) -> Project:
    """Unlink a project, and stop delivering its rules at once."""
    project = unlink_project(home, name)
    _expect_no_rules_of(home, project)
    publish(home)
    return project


def _expect_no_rules_of(home: Home, project: Project) -> None:
    """A person has taken them out of force, so nobody is to be told that they lapsed."""
    with open_baseline(home) as baseline:
        for folder, entries in baseline.entries.items():
            if folder.project_id in project.ids:
                for name in list(entries):
                    baseline.drop(folder, name)
        baseline.compared = {folder for folder in baseline.compared if folder.project_id not in project.ids}
        write_lapses(home, [lapse for lapse in read_lapses(home) if lapse.project_id not in project.ids])
