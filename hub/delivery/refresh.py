"""The upkeep that hooks leave to a detached process: `python -m hub.delivery.refresh HOME FOLDER [mend]`."""

import os
import sys
import time
from contextlib import ExitStack, suppress

from hub.delivery.in_force.crashes import REFRESH, forget_crash, note_crash
from hub.delivery.log import note_failure, spool_is_full
from hub.delivery.sessions import forget_idle_sessions
from hub.delivery.stale_marks import mark_stale
from hub.delivery.table import publish
from hub.delivery.usage import roll_up
from hub.home import layout
from hub.home.clock import DAY
from hub.home.files import names_in
from hub.home.paths import Home
from hub.home.project_links import learn_signs
from hub.home.projects import Place, locate
from hub.knowledge import cache
from hub.knowledge.index import open_index


def refresh(home: Home, folder: str, *, mend: bool) -> None:
    with ExitStack() as embedding:
        with layout.REFRESH_RUNNING_LOCK.lock(home):
            _give_up_ticket()
            if spool_is_full(home):
                roll_up(home)
            if mend:
                _discard_damaged(home)
            place = follow_files(home, folder)
            if place.project:
                with open_index(home, place=place, refresh=False) as index:
                    mark_stale(index, project_id=place.project.id, patience=2)
            forget_idle_sessions(home)
            _forget_unclaimed(layout.ANNOUNCEMENTS.path(home))
            _forget_unclaimed(layout.CALLERS.path(home))
            try:
                embedding.enter_context(layout.EMBEDDING_LOCK.lock(home, wait=False))
            except BlockingIOError:
                return
        # Embedding a new source may take minutes, so it runs outside the turn and holds up no edit.
        publish(home, [], place=place, vectors=True)


def follow_files(home: Home, folder: str | None) -> Place:
    """Publish all notes. A failure leaves the table behind the files, so it is kept for the user until one works."""
    try:
        learn_signs(home)
        place = locate(home, folder)
        publish(home, place=place)
    except Exception as error:
        note_crash(home, REFRESH, error)
        raise
    forget_crash(home, REFRESH)
    return place


def _give_up_ticket() -> None:
    """Release the waiting lock (stdin), so the next hook can queue a refresh."""
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)


def _forget_unclaimed(folder: str) -> None:
    for name in names_in(folder):
        file = os.path.join(folder, name)
        with suppress(FileNotFoundError):  # it was claimed just now
            if os.stat(file).st_mtime < time.time() - DAY:  # the file system's clock, not Chain's
                os.remove(file)


def _discard_damaged(home: Home) -> None:
    for database in (layout.DELIVERY_TABLE, layout.INDEX):
        file = database.path(home)
        if os.path.exists(file) and not cache.is_sound(file):
            cache.discard(file)


def main(root: str, folder: str, *flags: str) -> None:
    home = Home(root)
    try:
        if os.path.isdir(home.root):
            refresh(home, folder, mend="mend" in flags)
    except Exception as error:
        note_failure(home, "refreshing the delivery table", error)


if __name__ == "__main__":
    main(*sys.argv[1:])
