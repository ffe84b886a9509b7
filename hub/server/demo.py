"""`chain hub --demo`: a sample week, taken through the real pipeline in a folder that is thrown away."""

import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import partial
from importlib.resources import files
from typing import Any

from hub.checks.levels import BLOCK
from hub.clients.registry import CLIENTS
from hub.curation.votes import vote
from hub.delivery.guards import Caller, Guards
from hub.delivery.lookup import read_table
from hub.delivery.recall import recall
from hub.home.clock import iso, now
from hub.home.files import replace_atomically
from hub.home.paths import Home
from hub.home.project_links import link_folder
from hub.home.projects import locate
from hub.home.scaffold import init_home
from hub.home.yaml_text import load_mapping
from hub.inbox.capture import capture
from hub.matching.effects import shell_call
from hub.pipeline.intake.runs import process_inbox
from hub.pipeline.proposals.activity import local_actor
from hub.pipeline.review.changes import Changes
from hub.pipeline.review.decisions import approve, reject
from hub.pipeline.review.edit import edit
from hub.pipeline.review.views import get_proposals
from hub.pipeline.write.apply import apply
from hub.server.demo_transcripts import write_transcript
from hub.store.database import Store, open_store


@contextmanager
def demo_home() -> Iterator[tuple[Home, str]]:
    """Yield the home and the project folder to start in. Meanwhile the throwaway folder is this process's HOME."""
    with tempfile.TemporaryDirectory(prefix="chain-demo-") as folder:
        user = os.path.realpath(folder)
        unset = dict.fromkeys(_variables_leading_elsewhere())
        with _environment(unset | {"HOME": user}):
            home = Home(os.path.join(user, "chain-hub"))
            week = load_mapping(files("hub.server").joinpath("demo_week.yaml").read_text("utf-8"))
            _make_projects(home, user, week)
            _live_the_week(home, user, week)
            yield home, os.path.join(user, "grocery-pal")


def _variables_leading_elsewhere() -> list[str]:
    """Return the variables that could lead the demo to the user's own files, sessions or database."""
    prefixes = ["CHAIN_", "XDG_", "GIT_"]
    for client in CLIENTS.values():
        prefixes += filter(None, [client.folder_variable, *client.shell_variables])
    return [name for name in os.environ if name.startswith(tuple(prefixes))]


def _make_projects(home: Home, user: str, week: dict[str, Any]) -> None:
    for name, text in week["files"].items():
        replace_atomically(os.path.join(user, name), text)
    init_home(home)
    for name, destination in week["projects"].items():
        if shutil.which("git"):  # without it the cards only lack a scope's reach
            subprocess.run(["git", "init", "--quiet", os.path.join(user, name)], capture_output=True, check=False)
        if destination != "unlinked":
            link_folder(home, os.path.join(user, name), destination=destination)


def _live_the_week(home: Home, user: str, week: dict[str, Any]) -> None:
    today = now()

    def hours_ago(hours: float) -> AbstractContextManager[None]:
        return _environment({"CHAIN_NOW": iso(today - hours * 3600)})

    def queue(entry: dict[str, Any]) -> str:
        with hours_ago(float(entry["hours"])):
            folder = os.path.join(user, entry.get("project", ""))
            return capture(home, entry, locate(home, folder))["id"]

    for session in week["transcripts"]:
        write_transcript(session, os.path.join(user, session["project"]), today - float(session["hours"]) * 3600)
    with open_store(home) as store:
        for day in week["days"]:
            decisions = {queue(entry): entry.get("then") for entry in day}
            with hours_ago(float(day[-1]["hours"]) - 0.4):
                made = process_inbox(store, actor="schedule").proposal_ids
            with hours_ago(float(day[-1]["hours"]) - 1.3):
                for view in get_proposals(store, made):
                    _decide(store, view.id, decisions[view.evidence[0]["id"]])
    for session in week["sessions"]:
        with hours_ago(float(session["hours"])):
            _work(home, os.path.join(user, session["project"]), session)
    for entry in week["inbox"]:
        queue(entry)


def _decide(store: Store, proposal_id: str, decision: str | None) -> None:
    actor = local_actor()
    if decision == "guard":
        edit(store, proposal_id, Changes(enforce=BLOCK.name), actor=actor)
    if decision == "reject":
        reject(store, proposal_id, "A passing state, not a rule", actor=actor)
    elif decision:
        approve(store, proposal_id, actor=actor, append=True, with_check=decision == "check")
        apply(store, [proposal_id], actor=actor).raise_first_failure()


def _work(home: Home, folder: str, session: dict[str, Any]) -> None:
    place = locate(home, folder)
    ask = partial(recall, home, place, session=session["id"], client=session["client"], cwd=folder)
    ask(start=True)
    for row in ask(paths=[session["path"]]):
        if "helped" in session:
            vote(home, row["id"], voter=session["client"], session=session["id"], place=place)
    for number, line in enumerate(session.get("tries", ())):
        caller = Caller(session["id"], session["client"], call_id=f"call-{number}", reports_end=False)
        with read_table(home, place) or nullcontext() as table:
            Guards(home, place, table, caller).before_call(shell_call(line, folder))


@contextmanager
def _environment(changes: dict[str, str | None]) -> Iterator[None]:
    before = dict(os.environ)
    os.environ.clear()
    os.environ.update({name: value for name, value in (before | changes).items() if value is not None})
    try:
        yield
    finally:
        os.environ.clear()
        os.environ.update(before)
