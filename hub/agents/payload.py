"""Reads a hook's payload from standard input."""

from __future__ import annotations

import json
import os
import time

from hub.errors import Invalid

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import TextIO

    from hub.clients.hooks import Payload

_PATIENCE = 1.0  # seconds
_MOST_BYTES = 32 * 1024 * 1024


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
        payload = json.loads(data.decode("utf-8-sig", "replace"))
    except (ValueError, RecursionError):
        payload = None
    if not isinstance(payload, dict):
        cause = f"The {len(data):,} bytes that came on stdin within a second are no JSON object."
        raise Invalid("invalid_payload", cause, "Run `chain setup` to register the hook anew.")
    return payload
