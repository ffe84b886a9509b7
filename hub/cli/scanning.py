"""What `chain scan` and `chain start` share. None of it loads the database unless there is a need."""

import os
import shutil
from collections import Counter
from collections.abc import Iterable

from hub.cli.output import say, warn
from hub.cli.progress import progress_bar
from hub.clients.registry import CLIENTS
from hub.home.paths import Home
from hub.home.text import counted
from hub.knowledge.embedding import model_folder
from hub.pipeline.intake.scan import Scan, Selection, scan
from hub.transcripts.ledger import open_ledger

_MOST_WARNINGS = 20
_TOLD = "what a model adds"


def read_transcripts(selection: Selection, *, dry_run: bool = False, is_final: bool = True) -> Scan:
    """Scan with a progress bar, and name what could not be read. `is_final` means that no language model follows."""
    with progress_bar("Reading transcripts") as progress:
        found = scan(selection, dry_run=dry_run, progress=progress)
    for warning in found.warnings[:_MOST_WARNINGS]:
        warn(warning)
    if len(found.warnings) > _MOST_WARNINGS:
        warn(f"{counted(len(found.warnings), 'transcript')} in all could not be read whole.")
    if found.new and is_final and not model_folder(selection.home):
        warn("Judged by words alone; `chain model pull` fetches the embedding model.")
    return found


def verify_agents_quotes(home: Home, found: Scan) -> None:
    """Look for the quotes of waiting proposals again, if the scan has read new turns."""
    if found.turns and os.path.exists(home.database):
        from hub.pipeline.intake.quotes import verify_quotes
        from hub.store.database import open_store

        with open_store(home) as store:
            verify_quotes(store)


def client_to_offer(clients: Iterable[str]) -> str | None:
    """Return the installed client that wrote most of these turns, since its provider has seen them already."""
    for client, _ in Counter(clients).most_common():
        if client in CLIENTS and shutil.which(CLIENTS[client].command):
            return client
    return None


def say_what_a_model_adds(home: Home, found: Scan) -> None:
    """Recommend a language model, once, after the first scan that read something."""
    if not found.turns:
        return
    with open_ledger(home) as ledger:
        if ledger.remarked_at(_TOLD):
            return
        ledger.remark(_TOLD)
    client = client_to_offer(finding.client for finding in found.findings) or "MODEL"
    say("\nWithout a language model, Chain takes only rules that you stated as such.")
    say("A model also finds those that you only implied, words them, and groups repeats:")
    say(f"  chain scan --with {client}")
