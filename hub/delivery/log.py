"""What hooks write down: deliveries, when each client last called, and the last failure. Never a prompt or command.

A hook only appends a line to the spool. `hub.delivery.usage` rolls the spool up into counts and reads them.
"""

from __future__ import annotations

import fcntl
import os

from hub.home import layout
from hub.home.clock import iso, now
from hub.home.files import names_in
from hub.home.light import json
from hub.home.paths import Home

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

ROLL_UP_BYTES = 256 * 1024


def record(
    home: Home,
    kind: str,
    learning_ids: Iterable[str],
    *,
    session: str | None = None,
    client: str | None = None,
    project_id: str | None = None,
    bytes: int = 0,
) -> None:
    """Log that learnings were `delivered`, were `opened`, or were `loaded` by the client itself.

    A check `blocked` something, `reminded`, was `overridden` or `muted`, or met a `timeout`.
    The log is a by-product: where it cannot be written, as in a client's sandbox, the work goes on without it.
    """
    row = [int(now()), kind, list(learning_ids), session or "", client or "", project_id or "", bytes]
    line = json.dumps(row, separators=(",", ":")).encode()
    try:
        _append(spool_file(home), b"\n" + line)  # the leading line end fences off a line that a full disk tore
    except OSError as error:
        note_failure(home, client or "log", error)


def spool_is_full(home: Home) -> bool:
    try:
        return os.stat(spool_file(home)).st_size > ROLL_UP_BYTES
    except OSError:
        return False


def note_call(home: Home, client: str) -> None:
    file = os.path.join(layout.CLIENTS_SEEN.path(home), client)
    if not os.path.exists(file):
        os.close(open_creating(file, os.O_WRONLY))
    os.utime(file, (now(), now()))


def last_calls(home: Home) -> dict[str, float]:
    """Return when each client last called a hook, in seconds since 1970."""
    folder = layout.CLIENTS_SEEN.path(home)
    return {client: os.stat(os.path.join(folder, client)).st_mtime for client in names_in(folder)}


def spool_file(home: Home) -> str:
    return layout.DELIVERY_SPOOL.path(home)


def note_failure(home: Home, doing: str, error: BaseException) -> None:
    """Leave the failure for `doctor`. It never fails itself, and creates no home."""
    if not os.path.isdir(home.root):
        return
    failure = {"at": iso(), "doing": doing, "cause": discreet_cause(error)}
    try:
        descriptor = open_creating(layout.HOOK_FAILURE.path(home), os.O_WRONLY | os.O_TRUNC)
        with open(descriptor, "w") as file:
            json.dump(failure, file)
    except OSError:
        pass


def discreet_cause(error: BaseException) -> str:
    """Describe an error. Its message is used only if it is sure not to quote what the user or the agent wrote."""
    if isinstance(error, OSError) or type(error).__module__.startswith(("hub.", "sqlite3")):
        return str(error)[:500]
    trace = error.__traceback__
    if trace is None:
        return type(error).__name__
    while trace.tb_next:
        trace = trace.tb_next
    file = os.path.basename(trace.tb_frame.f_code.co_filename)
    return f"{type(error).__name__} in {file}, line {trace.tb_lineno}"


def open_creating(path: str, flags: int) -> int:
    try:
        return os.open(path, flags | os.O_CREAT, 0o666)
    except FileNotFoundError:
        os.makedirs(os.path.dirname(path), exist_ok=True)
        return os.open(path, flags | os.O_CREAT, 0o666)


def _append(spool: str, line: bytes) -> None:
    for _ in range(5):
        descriptor = open_creating(spool, os.O_RDWR | os.O_APPEND)
        try:
            # The roll-up renames the spool, locks it and deletes it. Having met either, open the new one.
            fcntl.flock(descriptor, fcntl.LOCK_SH | fcntl.LOCK_NB)
            if os.fstat(descriptor).st_nlink:
                os.write(descriptor, line)
                return
        except BlockingIOError:
            pass
        finally:
            os.close(descriptor)
    raise TimeoutError(f"{spool} stayed locked")
