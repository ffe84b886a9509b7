"""One hook call as a client makes it: a JSON payload on stdin, and a JSON reply or nothing on stdout."""

from __future__ import annotations

import os
import sys
import time

from hub.clients.hooks import PROBE_SESSION, read_event
from hub.clients.registry import CLIENTS
from hub.delivery.log import note_failure
from hub.errors import Invalid
from hub.home.light import json

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import TextIO

    from hub.clients.hooks import HookEvent, Payload, Reply
    from hub.home.paths import Home

_PATIENCE = 1.0  # seconds
_MOST_BYTES = 32 * 1024 * 1024


def serve_hook(home: Home, client: str) -> None:
    """Answer the call. A failure is logged for `chain doctor`, and never fails the client."""
    is_off = os.environ.get("CHAIN_NO_HOOKS", "") not in ("", "0")
    output = None if is_off else _output(home, client)
    if output is None:  # a client may take silence for a malformed reply
        output = read_event(client, {}).output({})
    try:
        _print(output)
    except OSError as error:
        note_failure(home, client, error)


def _output(home: Home, client: str) -> str | None:
    """Return what to print for the call on stdin, or None after a failure."""
    doing = client
    try:
        payload = read_payload(sys.stdin)
        event = read_event(client, payload)
        doing = f"{event.client} {event.name if event.moment else 'event'}"
        return event.output(_answer(home, event, doing) if _is_ours(home, event, payload, client) else {})
    except (Exception, KeyboardInterrupt) as error:
        note_failure(home, doing, error)
        return None


def _is_ours(home: Home, event: HookEvent, payload: Payload, registered_as: str) -> bool:
    """Return whether this hook is the one to answer. A client may run its own and another client's for one call."""
    if not CLIENTS[event.client].borrows or event.session == PROBE_SESSION:
        return True
    from hub.delivery.claims import claim_call

    return claim_call(home, event.session, repr(payload), registered_as)


def _answer(home: Home, event: HookEvent, doing: str) -> Reply:
    from hub.agents.hook import answer, answer_after_crash

    try:
        return answer(home, event)
    except Exception as error:
        note_failure(home, doing, error)
        if isinstance(error, TimeoutError):
            return {}  # a parallel hook held the session for a moment, which delays a lesson and stops no guard
        return answer_after_crash(home, event, error)


def _print(output: str) -> None:
    if not output:
        return
    if hasattr(sys.stdout, "reconfigure"):  # as UTF-8, whatever the locale
        sys.stdout.reconfigure(encoding="utf-8", errors="replace")
    print(output, flush=True)


def read_payload(stream: TextIO) -> Payload:
    """Return the JSON object on the stream, without waiting for the stream to close."""
    try:
        descriptor = stream.fileno()
    except OSError:  # not a real file, so it cannot block
        return _parsed(stream.buffer.read(_MOST_BYTES))
    was_blocking = os.get_blocking(descriptor)
    os.set_blocking(descriptor, False)
    try:
        return _read_until_whole(descriptor)
    finally:
        os.set_blocking(descriptor, was_blocking)


def _read_until_whole(descriptor: int) -> Payload:
    data = bytearray()
    deadline = time.monotonic() + _PATIENCE
    while len(data) <= _MOST_BYTES and time.monotonic() < deadline:
        try:
            chunk = os.read(descriptor, 1024 * 1024)
        except BlockingIOError:
            time.sleep(0.0005)
            continue
        if not chunk:
            break
        data += chunk
        if chunk.rstrip().endswith(b"}"):
            try:
                return _parsed(data)
            except Invalid:
                continue
    return _parsed(data)


def _parsed(data: bytes | bytearray) -> Payload:
    try:
        payload = json.loads(data.decode(errors="replace").removeprefix("\ufeff"))
    except (ValueError, RecursionError):
        payload = None
    if not isinstance(payload, dict):
        cause = f"The {len(data):,} bytes that came on stdin within a second are no JSON object."
        raise Invalid(
            "invalid_payload", cause, "Unless the call was huge, run `chain setup` to register the hook anew."
        )
    return payload
