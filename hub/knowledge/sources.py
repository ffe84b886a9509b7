"""Other tools' knowledge bases, which Chain reads and never writes.

The list holds this machine's paths, so it is kept with the state, in `sources.json`.
"""

import os
from dataclasses import dataclass
from typing import Any

from hub.errors import Invalid, NotFound, Refused
from hub.home import layout
from hub.home.files import names_in, read_json, write_json
from hub.home.paths import Home, is_within
from hub.home.projects import list_projects, matching_projects
from hub.home.text import one_line, slugify, storable
from hub.knowledge.learning import OWN_SOURCE

TEAM_SOURCE = "team"
REFLECT_SOURCE = "reflect"
NO_PROJECT = "(none)"
KINDS = ("reflect", "orbit", "markdown")
_PLAIN_FOLDER_NAMES = ("learnings", "solutions", "docs", "documents", "orbit-learnings")


@dataclass(frozen=True)
class Source:
    name: str
    path: str
    kind: str  # one of KINDS
    project: str | None = None
    project_id: str | None = None  # None while the project is not linked
    push: bool = False  # whether agents are given its notes
    built_in: bool = False

    @property
    def reach(self) -> str:
        """Where agents are given its notes, if it is pushed."""
        return f"in {self.project}" if self.project else "in every project"


@dataclass(frozen=True)
class Added:
    source: Source
    before: Source | None  # how the folder was read until now

    @property
    def headline(self) -> str:
        """What happened, as a sentence without its full stop."""
        now, before = self.source, self.before
        if before is None:
            return f"Added {now.name}"
        changes = []
        if now.name != before.name:
            changes.append(f"it is now called {now.name}")
        if now.project != before.project:
            changes.append(f"its project is now {now.project}" if now.project else "it has no project now")
        if now.push != before.push:
            changes.append("it is now pushed" if now.push else "it is no longer pushed")
        if not changes:
            return f"{now.name} is a source already, and nothing changed"
        return f"Changed {before.name}: {'; '.join(changes)}"


def list_sources(home: Home) -> list[Source]:
    """List those that were added, then those that need no adding: reflect's own root and a team hub's notes."""
    settings = _read(home)
    sources = [_source(home, row) for row in settings["sources"]]
    root = _reflect_root()
    added = [source.path for source in sources]
    if root and root not in settings["ignored"] and root not in added:
        name = _free_name(REFLECT_SOURCE, {source.name for source in sources})
        sources.append(Source(name, root, "reflect", built_in=True))
    team = layout.TEAM_NOTES.path(home)
    if os.path.isdir(team):
        sources.append(Source(TEAM_SOURCE, team, "markdown", push=True, built_in=True))
    return sources


def find_source(home: Home, name: str) -> Source:
    sources = list_sources(home)
    for source in sources:
        if source.name == slugify(name) or source.path == os.path.realpath(os.path.expanduser(name)):
            return source
    names = ", ".join(source.name for source in sources)
    remedy = f"There are: {names}." if names else "None has been added."
    raise NotFound("unknown_source", f"No source is called {name!r}.", remedy)


def add_source(
    home: Home, path: str, *, name: str | None = None, project: str | None = None, push: bool | None = None
) -> Added:
    """Add a folder. Adding it again changes only what is given; the project `NO_PROJECT` takes its project away."""
    folder, kind = recognise(path)
    _refuse_own(home, folder)
    with layout.SOURCES_LOCK.lock(home):
        settings = _read(home)
        sources = list_sources(home)
        rows = {row["path"]: row for row in settings["sources"]}
        row = rows.get(folder, {"push": False}) | {
            "name": _name_for(folder, name, sources),
            "path": folder,
            "kind": kind,
        }
        if push is not None:
            row["push"] = push
        if project is not None:
            row = {key: value for key, value in row.items() if key not in ("project", "project_id")}
            row |= _project_fields(home, project)
        settings["sources"] = list((rows | {folder: row}).values())
        write_json(layout.SOURCES.path(home), settings)
    before = next((source for source in sources if source.path == folder), None)
    return Added(_source(home, row), before)


def remove_source(home: Home, name: str) -> Source:
    """Stop reading a source. Its files stay as they are."""
    with layout.SOURCES_LOCK.lock(home):
        source = find_source(home, name)
        if source.name == TEAM_SOURCE:
            raise Refused("built_in_source", "The team source comes with the team hub.", "See `chain remote --help`.")
        settings = _read(home)
        settings["sources"] = [row for row in settings["sources"] if row["path"] != source.path]
        if source.path == _reflect_root():
            settings["ignored"] = sorted({*settings["ignored"], source.path})
        write_json(layout.SOURCES.path(home), settings)
    return source


def recognise(path: str) -> tuple[str, str]:
    """Return the folder to read, and which kind of knowledge base it is."""
    folder = _checked_folder(path)
    for orbit in (folder, os.path.join(folder, "learnings"), os.path.join(folder, ".orbit", "learnings")):
        if any(os.path.isfile(os.path.join(orbit, name, "learning.yaml")) for name in names_in(orbit)):
            return orbit, "orbit"
    if folder.endswith(os.path.join(".orbit", "learnings")):
        return folder, "orbit"
    if folder == _reflect_root() or _looks_like_reflect(folder):
        return folder, "reflect"
    return folder, "markdown"


def _checked_folder(path: str) -> str:
    remedy = "Give a reflect KB, an Orbit `learnings` folder or a folder of Markdown notes."
    if not path.strip() or storable(path) != path:
        raise Invalid("invalid_source", f"{path!r} is not a usable path.", remedy)
    folder = os.path.realpath(os.path.expanduser(path))
    if not os.path.isdir(folder):
        cause = f"{path} is a file, not a folder." if os.path.exists(folder) else f"There is no folder {path}."
        raise Invalid("invalid_source", cause, remedy)
    if folder in (os.sep, os.path.realpath(os.path.expanduser("~"))):
        raise Invalid("invalid_source", f"{folder} holds far more than notes.", remedy)
    return folder


def _refuse_own(home: Home, folder: str) -> None:
    """Refuse Chain's own folders: each learning would show twice, and unapproved text could reach agents."""
    owned = (os.path.dirname(home.notes), home.workspaces, home.state)
    if any(is_within(folder, own) for own in owned) or is_within(home.notes, folder):
        remedy = "They are indexed already. Give a folder that has only other notes."
        raise Invalid("own_notes", f"{folder} holds Chain's own notes or drafts.", remedy)


def _looks_like_reflect(folder: str) -> bool:
    names = set(names_in(folder))
    if "nano_graphrag_cache" in names or os.path.isdir(os.path.join(folder, "documents", "learnings")):
        return True
    # A folder of notes may well have a `documents` folder among others.
    others = {name for name in names if not name.startswith(".")} - {"documents", "shards", "archived", "README.md"}
    has_other_notes = any(name.endswith(".md") or os.path.isdir(os.path.join(folder, name)) for name in others)
    return bool(names & {"documents", "shards"}) and not has_other_notes


def _reflect_root() -> str | None:
    for root in (os.environ.get("GLOBAL_LEARNINGS_PATH"), "~/.learnings", "~/.claude/global-learnings"):
        if root and os.path.isdir(os.path.expanduser(root)):
            return os.path.realpath(os.path.expanduser(root))
    return None


def _name_for(folder: str, typed: str | None, sources: list[Source]) -> str:
    """Return the typed name, else the one that the folder has already, else a free one."""
    taken = {OWN_SOURCE, TEAM_SOURCE} | {source.name for source in sources if source.path != folder}
    if typed is not None:
        return _checked_name(typed, taken)
    for source in sources:
        if source.path == folder:
            return source.name
    return _free_name(_default_name(folder), taken)


def _default_name(folder: str) -> str:
    """Return the nearest folder name that tells sources apart: `shop` for shop/docs/solutions."""
    for part in reversed(folder.split(os.sep)):
        if slugify(part) and not part.startswith(".") and part.lower() not in _PLAIN_FOLDER_NAMES:
            return slugify(part)
    return "notes"


def _free_name(name: str, taken: set[str]) -> str:
    candidate = name
    number = 1
    while candidate in taken:
        number += 1
        candidate = f"{name}-{number}"
    return candidate


def _checked_name(name: str, taken: set[str]) -> str:
    slug = slugify(storable(name))
    if not slug:
        raise Invalid("invalid_source_name", f"{name!r} cannot name a source.", "Use letters, digits and dashes.")
    if slug in taken:
        raise Refused("source_name_taken", f"The name {slug!r} is taken.", "Give another with --name.")
    return slug


def _project_fields(home: Home, name: str) -> dict[str, str]:
    if name == NO_PROJECT:
        return {}
    name = one_line(storable(name))
    if not name:
        raise Invalid("invalid_project_name", "The project's name is empty.", "Give a name, or leave --project out.")
    found = matching_projects(list_projects(home), name)
    if len(found) > 1:
        choices = ", ".join(project.id for project in found)
        raise Invalid("ambiguous_project", f"{name!r} fits several projects: {choices}.", "Give one of these ids.")
    return {"project": found[0].name, "project_id": found[0].id} if found else {"project": name}


def _source(home: Home, row: dict[str, Any]) -> Source:
    name = row.get("project")
    project_id = None
    if name:
        projects = list_projects(home)
        found = [each for each in projects if row.get("project_id") in each.ids] or matching_projects(projects, name)
        if len(found) == 1:
            name = found[0].name
            project_id = found[0].id
    return Source(row["name"], row["path"], row["kind"], name, project_id, row.get("push") is True)


def _read(home: Home) -> dict[str, Any]:
    settings: dict[str, Any] = {"sources": [], "ignored": []} | read_json(layout.SOURCES.path(home), {})
    rows = settings["sources"]
    if not (isinstance(rows, list) and isinstance(settings["ignored"], list) and all(map(_is_source, rows))):
        cause = f"In {layout.SOURCES.path(home)}, each of `sources` needs a `name`, a `path` and a `kind`."
        raise Refused("broken_file", cause, "Mend the file, or delete it and add the sources again.")
    return settings


def _is_source(row: object) -> bool:
    return (
        isinstance(row, dict)
        and all(isinstance(value, str) for value in (row.get("name"), row.get("path"), row.get("project") or ""))
        and row.get("kind") in KINDS
    )
