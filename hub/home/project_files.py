"""The records of linked projects, `memory/workspaces/<id>/project.json`. Several may be of one project."""

from __future__ import annotations

import os

from hub.errors import HubError, Refused, as_hub_error
from hub.home import layout
from hub.home.addresses import is_remote_key, usual_key
from hub.home.files import names_in, read_disposable, read_json, write_json
from hub.home.paths import Home
from hub.home.text import is_text_list, name_key

UNLINKED = "unlinked"  # in a record that is kept only for when its project is linked again


class Project:
    def __init__(
        self, id: str, name: str, keys: list[str], destination: str | None = None, agents_file: str | None = None
    ) -> None:
        self.id = id
        self.name = name
        self.keys = keys
        self.destination = destination  # None: `repo` if the repository has notes, else `memory`
        self.agents_file = agents_file
        self.root_commits: list[str] = []  # forks have them too, so they can rule a repository out but never in
        self.joined: list[str] = []  # the other records that a person has said are of this project
        self.assumed: list[str] = []  # the keys that Chain took for a rename; nothing is shared under them
        self.is_unlinked = False
        self.ids = [id]  # of all its records, the leading one first

    @property
    def usual_keys(self) -> list[str]:
        return [usual_key(key) for key in self.keys]

    def folder(self, home: Home) -> str:
        """Return where its new notes go."""
        return os.path.join(home.workspaces, self.id)

    def folders(self, home: Home) -> list[str]:
        return [os.path.join(home.workspaces, record_id) for record_id in self.ids]

    def answers_to(self, name: str) -> bool:
        return name_key(name) == name_key(self.name) or name in self.ids


def list_projects(home: Home) -> list[Project]:
    """Return every linked project once, however many records it has. `damaged_projects` names what is left out."""
    records = [record for record in _readable_records(home) if not record.is_unlinked]
    return [group[0] if len(group) == 1 else _as_one(home, group) for group in _grouped(records)]


def unlinked_records(home: Home) -> list[list[Project]]:
    """Return the records of each project that was unlinked."""
    return _grouped([record for record in _readable_records(home) if record.is_unlinked])


def _readable_records(home: Home) -> list[Project]:
    records = []
    for record_id in names_in(home.workspaces):
        try:
            record = read_project(home, record_id)
        except (HubError, OSError):
            continue
        if record:
            records.append(record)
    return records


def damaged_projects(home: Home) -> dict[str, HubError]:
    """Return what is wrong with each record that cannot be read, by its id."""
    damaged = {}
    for record_id in names_in(home.workspaces):
        try:
            read_project(home, record_id)
        except (HubError, OSError) as error:
            damaged[record_id] = as_hub_error(error)
    return damaged


def read_project(home: Home, record_id: str) -> Project | None:
    """Read one record. Return None for a folder that has neither a record nor notes."""
    file = layout.PROJECT.path(home, record_id)
    record = read_json(file, {})
    if not record:
        if record_id.startswith(".") or not names_in(os.path.dirname(file), suffix=".md"):
            return None
        remedy = 'Restore it, or write it as {"name": "shop", "keys": ["github.com/acme/shop"]}.'
        raise Refused("broken_file", f"{file} is missing or empty, so the notes beside it have no project.", remedy)
    name = record.get("name")
    keys = record.get("keys", [])
    if not isinstance(name, str) or not is_text_list(keys):
        raise Refused("broken_file", f"{file} needs a `name` and a list of `keys`.", "Mend the file.")
    if not isinstance(record.get("agents_file"), str | None):
        raise Refused("broken_file", f"In {file}, `agents_file` must be a path.", "Mend the file.")
    project = Project(record_id, name, keys, record.get("destination"), record.get("agents_file"))
    for field in ("root_commits", "joined", "assumed"):
        if not is_text_list(record.get(field, [])):
            raise Refused("broken_file", f"In {file}, `{field}` must be a list of texts.", "Mend the file.")
        setattr(project, field, record.get(field, []))
    project.is_unlinked = record.get(UNLINKED) is True
    return project


def save_project(home: Home, project: Project) -> None:
    """Write the leading record, if that changes it. The caller holds `PROJECTS_LOCK`."""
    file = layout.PROJECT.path(home, project.id)
    before = read_json(file, {})
    fields = {"id": project.id, "name": project.name, "keys": project.keys}
    for name in ("destination", "agents_file", "root_commits", "joined"):
        if value := getattr(project, name):
            fields[name] = value
    if project.assumed or "assumed" in before:
        fields["assumed"] = project.assumed
    if before | fields != before:
        write_json(file, before | fields)


def project_with(projects: list[Project], record_id: str | None) -> Project | None:
    return next((project for project in projects if record_id in project.ids), None)


def known_checkouts(home: Home) -> dict[str, str]:
    """Return folders by project id, and by key for projects that are not linked yet."""
    return read_disposable(layout.CHECKOUTS.path(home))


def _grouped(records: list[Project]) -> list[list[Project]]:
    """Put together the records that have a key in common, or that were joined."""
    group_of = {record.id: [record] for record in records}
    holders: dict[str, Project] = {}
    for record in records:
        twins = list(record.joined)
        for key in record.usual_keys:
            first = holders.setdefault(key, record)
            if first is not record and (is_remote_key(key) or not _differ(first, record)):
                twins.append(first.id)
        for twin in twins:
            if twin in group_of and record not in group_of[twin]:
                group = group_of[twin] + group_of[record.id]
                group_of.update(dict.fromkeys((member.id for member in group), group))
    return [group_of[record.id] for record in records if group_of[record.id][0] is record]


def _differ(one: Project, other: Project) -> bool:
    """Tell apart two projects that lay at the same path, on two machines or at two times."""
    if any(map(is_remote_key, one.keys)) and any(map(is_remote_key, other.keys)):
        return True
    return bool(one.root_commits and other.root_commits) and set(one.root_commits).isdisjoint(other.root_commits)


def _as_one(home: Home, records: list[Project]) -> Project:
    """Return the project that the records make. The one that this machine uses leads, so a newcomer changes little."""
    here = known_checkouts(home)
    taken_in = {record_id for record in records for record_id in record.joined}
    project, *others = sorted(records, key=lambda record: (record.id in taken_in, record.id not in here, record.id))
    for other in others:
        project.ids.append(other.id)
        project.keys = [key for key in other.keys if key not in project.keys] + project.keys
        project.root_commits = list(dict.fromkeys(project.root_commits + other.root_commits))
        project.assumed = list(dict.fromkeys(project.assumed + other.assumed))
        project.destination = project.destination or other.destination
        project.agents_file = project.agents_file or other.agents_file
    return project
