"""Unlinking a project. Its records are only marked, so linking it again brings back its private rules."""

from hub.home import layout
from hub.home.addresses import usual_key
from hub.home.files import read_json, write_json
from hub.home.paths import Home
from hub.home.project_files import UNLINKED, Project, unlinked_records
from hub.home.remembering import set_checkout


def mark_unlinked(home: Home, project: Project) -> None:
    """The caller holds `PROJECTS_LOCK`. The leading record goes last, so after a kill the same name still works."""
    for record_id in reversed(project.ids):
        _mark(home, record_id, is_unlinked=True)
        set_checkout(home, record_id, None)


def link_again(home: Home, key: str | None, name: str) -> None:
    """Bring back the unlinked project with this key, or with no key and this name. The caller holds `PROJECTS_LOCK`."""
    for records in unlinked_records(home):
        if any(_is_meant(record, key, name) for record in records):
            for record in records:
                _mark(home, record.id, is_unlinked=False)


def _is_meant(record: Project, key: str | None, name: str) -> bool:
    if not record.keys:
        return record.answers_to(name)
    return key is not None and usual_key(key) in record.usual_keys


def _mark(home: Home, record_id: str, *, is_unlinked: bool) -> None:
    file = layout.PROJECT.path(home, record_id)
    fields = {name: value for name, value in read_json(file, {}).items() if name != UNLINKED}
    write_json(file, fields | {UNLINKED: True} if is_unlinked else fields)
