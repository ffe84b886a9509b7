"""What `chain doctor` says about the home, the database and the linked projects."""

import os
import shutil
import tempfile
from collections.abc import Iterator

from sqlalchemy import text

from hub.doctor.validate import json_checks
from hub.errors import HubError, Unavailable
from hub.home.clock import iso
from hub.home.diagnosis import Diagnosis
from hub.home.files import Lock, names_in, read_json
from hub.home.paths import Home, repo_notes, user_config_file, with_tilde
from hub.home.projects import linked_checkout, list_projects
from hub.home.text import counted
from hub.inbox.batches import quarantine_folder, read_inbox
from hub.pipeline.destinations.readers import unread_warnings
from hub.pipeline.destinations.routing import agents_file
from hub.pipeline.intake.generate import unprocessed_drafts
from hub.pipeline.intake.teamwork import serves_a_team
from hub.pipeline.write.journal import finish_interrupted
from hub.store.database import open_store

_LITTLE_SPACE = 50 * 1024 * 1024


def home_checks(home: Home) -> Iterator[Diagnosis]:
    try:
        read_json(user_config_file(), {})
    except HubError as error:
        yield Diagnosis("config.json", "warning", f"{error.cause} It is ignored.", error.remedy)
    if not os.path.exists(home.settings):
        yield Diagnosis("home", "warning", f"{with_tilde(home.root)} is not set up.", "Run `chain init`.")
    if os.path.isdir(home.root):
        yield _writing_check(home)
    yield from json_checks(home)
    if bad := read_inbox(home).bad:
        yield Diagnosis("inbox", "warning", f"Line {bad[0].line}: {bad[0].cause}", "`chain reflect` will set it aside.")
    if files := names_in(quarantine_folder(home), suffix=".jsonl"):
        remedy = f"Capture again what matters in {with_tilde(quarantine_folder(home))}, then delete the files."
        yield Diagnosis(
            "inbox", "warning", f"Unreadable lines were set aside, in {counted(len(files), 'file')}.", remedy
        )


def database_check(home: Home) -> Diagnosis:
    try:
        with open_store(home) as store:
            with store.reading() as session:
                verdict = "ok" if store.is_team else session.scalar(text("PRAGMA quick_check(1)"))
            if verdict != "ok":
                raise Unavailable("database_error", f"{home.database} is damaged: {' '.join(verdict.split())}.", "")
            finish_interrupted(store)
            waiting = unprocessed_drafts(store)
    except HubError as error:
        return Diagnosis("database", "error", error.cause, _database_remedy(error))
    if waiting:
        detail = f"{counted(len(waiting), 'draft')} in the archive not yet turned into proposals."
        return Diagnosis("database", "warning", detail, "Run `chain reflect --improve`.")
    return Diagnosis("database", "ok", "PostgreSQL" if store.is_team else "SQLite")


def set_database_aside(home: Home) -> str | None:
    """If it is damaged, rename it so that a new one is made. Returns its new name."""
    if database_check(home).remedy != _SET_ASIDE:
        return None
    aside = f"{home.database}.damaged-{iso()[:19].replace(':', '')}"
    with Lock(os.path.join(home.state, "pipeline.lock")):
        for suffix in ("-wal", "-shm", ""):
            if os.path.exists(home.database + suffix):
                os.rename(home.database + suffix, aside + suffix)
    return aside


def project_checks(home: Home) -> Iterator[Diagnosis]:
    needs_checkouts = not serves_a_team(home)
    for project in list_projects(home):
        subject, checkout = f"project {project.name}", linked_checkout(home, project)
        if checkout is None:
            if needs_checkouts:
                yield Diagnosis(
                    subject, "warning", "No checkout is known on this machine.", "Run `chain memory init` in one."
                )
            continue
        name = agents_file(project, checkout)
        file = os.path.join(checkout, name)
        in_use = project.destination == "repo" or names_in(repo_notes(checkout), suffix=".md")
        warnings = (
            unread_warnings(checkout, name, os.path.getsize(file) if os.path.isfile(file) else 0) if in_use else []
        )
        yield from [Diagnosis(subject, "warning", warning) for warning in warnings] or [
            Diagnosis(subject, "ok", with_tilde(checkout))
        ]


_SET_ASIDE = (
    "Restore a backup, or run `chain doctor --fix`: it sets the file aside and makes the proposals again from the "
    "archive. Learnings are not in it; past decisions and history are."
)


def _database_remedy(error: HubError) -> str:
    if error.code != "database_error":
        return error.remedy
    if os.environ.get("CHAIN_DATABASE_URL"):
        return "Check that the server is up and that CHAIN_DATABASE_URL is right."
    damaged = any(sign in error.cause for sign in ("damaged", "malformed", "not a database", "no such"))
    return _SET_ASIDE if damaged else "Check the free space and the permissions of its folder."


def _writing_check(home: Home) -> Diagnosis:
    for folder in filter(os.path.isdir, (home.root, home.queue, home.notes, os.path.dirname(home.database))):
        try:
            with tempfile.TemporaryFile(dir=folder, buffering=0) as probe:
                probe.write(b"chain")
        except OSError as error:
            remedy = "Free some space or mend its permissions, or choose another home with CHAIN_HOME."
            return Diagnosis("home", "error", f"{with_tilde(folder)} cannot be written: {error.strerror}.", remedy)
    if (free := shutil.disk_usage(home.root).free) < _LITTLE_SPACE:
        return Diagnosis("home", "warning", f"Only {free // 1024:,} KiB are free on its disk.", "Free some space.")
    return Diagnosis("home", "ok", with_tilde(home.root))
