"""Whether a hub can do its work now."""

import fcntl
import os
import tempfile

from hub.errors import HubError, from_os_error
from hub.store.database import Store
from hub.store.migrate import is_current


def unready_parts(store: Store) -> dict[str, str]:
    """Return the cause for each of `database` and `home` that fails."""
    failing = {}
    try:
        with store.reading() as session:
            if not is_current(session.connection()):
                failing["database"] = "The database has an older schema. Start the hub again to migrate it."
    except (HubError, OSError) as error:
        failing["database"] = error.cause if isinstance(error, HubError) else str(error)
    try:
        os.stat(store.home.root)  # a volume that has gone is not made anew
        os.makedirs(store.home.queue, exist_ok=True)
        with tempfile.TemporaryFile(dir=store.home.queue, buffering=0) as probe:
            fcntl.flock(probe, fcntl.LOCK_EX | fcntl.LOCK_NB)
            probe.write(b"\n")
    except OSError as error:
        failing["home"] = from_os_error(error).cause
    return failing
