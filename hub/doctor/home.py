"""What `chain doctor` says about the home and the linked projects."""

import os
import shutil
import tempfile
from collections.abc import Iterator

from hub.errors import HubError
from hub.home import layout
from hub.home.destinations import REPO
from hub.home.diagnosis import Diagnosis
from hub.home.files import names_in, read_json
from hub.home.paths import Home, repo_notes, user_config_file, with_tilde
from hub.home.projects import Project, linked_checkout, list_projects, read_project
from hub.home.restoring import half_restored, is_half_restored
from hub.home.settings import load_settings, misplaced_keys, misspelt_keys
from hub.home.text import counted
from hub.inbox.batches import read_inbox
from hub.pipeline.destinations.ignoring import ignored_warnings
from hub.pipeline.destinations.readers import unread_warnings
from hub.pipeline.destinations.repo import agents_file
from hub.pipeline.intake.teamwork import serves_a_team

_LITTLE_SPACE = 50 * 1024 * 1024


def home_diagnoses(home: Home) -> Iterator[Diagnosis]:
    try:
        read_json(user_config_file(), {})
    except HubError as error:
        yield Diagnosis("config.json", "warning", f"{error.cause} It is ignored.", error.remedy)
    if is_half_restored(home):
        yield Diagnosis.of_error("home", half_restored(home))
    elif not os.path.exists(home.settings):
        yield Diagnosis("home", "warning", f"{with_tilde(home.root)} is not set up.", "Run `chain init`.")
    if os.path.isdir(home.root):
        yield _disk_diagnosis(home)
    yield from json_diagnoses(home)
    yield from _inbox_diagnoses(home)


def json_diagnoses(home: Home) -> Iterator[Diagnosis]:
    """Report the settings and each project whose file is broken."""
    try:
        for key in misplaced_keys(load_settings(home)):
            detail = f"{key} is no variable's name. If it is a key, anyone who can read this file has it."
            remedy = f"Revoke that key, put a new one in a variable, and run `chain config set {key} NAME`."
            yield Diagnosis(layout.SETTINGS.relative(), "warning", detail, remedy)
        for key, meant in misspelt_keys(home).items():
            detail = f"There is no setting {key!r}, so it does nothing."
            yield Diagnosis(layout.SETTINGS.relative(), "warning", detail, f"Did you mean {meant}?")
    except HubError as error:
        yield Diagnosis.of_error(layout.SETTINGS.relative(), error)
    for project_id in names_in(home.workspaces):
        try:
            read_project(home, project_id)
        except HubError as error:
            yield Diagnosis.of_error(layout.PROJECT.relative(project_id), error)


def project_diagnoses(home: Home) -> Iterator[Diagnosis]:
    needs_checkouts = not serves_a_team(home)
    for project in list_projects(home):
        subject = f"project {project.name}"
        checkout = linked_checkout(home, project)
        if checkout:
            warnings = _agents_file_warnings(project, checkout)
            for warning in warnings:
                yield Diagnosis(subject, "warning", warning)
            if not warnings:
                yield Diagnosis(subject, "ok", with_tilde(checkout))
        elif needs_checkouts:
            detail = "No checkout is known on this machine."
            remedy = f"Run `chain memory init` in one. If it is gone for good, run `chain memory unlink {project.id}`."
            yield Diagnosis(subject, "warning", detail, remedy)


def _agents_file_warnings(project: Project, checkout: str) -> list[str]:
    """Warn of clients that would not read the project's agents file, and of git ignoring it, if Chain writes there."""
    name = agents_file(project, checkout)
    has_notes = names_in(repo_notes(checkout), suffix=".md")
    if project.destination != REPO.name and not has_notes:
        return []
    file = os.path.join(checkout, name)
    size = os.path.getsize(file) if os.path.isfile(file) else 0
    return unread_warnings(checkout, name, size) + ignored_warnings(checkout, name)


def _inbox_diagnoses(home: Home) -> Iterator[Diagnosis]:
    if bad := read_inbox(home).bad:
        detail = f"Line {bad[0].line}: {bad[0].cause}"
        yield Diagnosis("inbox", "warning", detail, "`chain reflect` will set it aside.")
    quarantine = layout.QUARANTINE.path(home)
    if files := names_in(quarantine, suffix=".jsonl"):
        detail = f"Unreadable lines were set aside, in {counted(len(files), 'file')}."
        remedy = f"Capture again what matters in {with_tilde(quarantine)}, then delete the files."
        yield Diagnosis("inbox", "warning", detail, remedy)


def _disk_diagnosis(home: Home) -> Diagnosis:
    folders = (home.root, home.queue, home.notes, layout.HUB.path(home))
    for folder in filter(os.path.isdir, folders):
        try:
            with tempfile.TemporaryFile(dir=folder, buffering=0) as probe:
                probe.write(b"chain")
        except OSError as error:
            remedy = "Free some space or mend its permissions, or choose another home with CHAIN_HOME."
            return Diagnosis("home", "error", f"{with_tilde(folder)} cannot be written: {error.strerror}.", remedy)
    free = shutil.disk_usage(home.root).free
    if free < _LITTLE_SPACE:
        return Diagnosis("home", "warning", f"Only {free // 1024:,} KiB are free on its disk.", "Free some space.")
    return Diagnosis("home", "ok", with_tilde(home.root))
