"""Tells a breach that an agent repeats knowingly from one in a call that it made before it read the refusal."""

from __future__ import annotations

import os
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from hub.delivery.verdicts import Caller

_MOST_BREACHES = 2000
_MOST_CALLS = 50


class Repeats:
    """A session's refusals, as one call sees them. `refusals` is changed in place.

    Each subagent has its own, since it has not read what another was told.
    """

    def __init__(self, refusals: dict[str, Any], caller: Caller) -> None:
        self._refusals = refusals
        self._agent = caller.agent
        self._call = caller.call_id
        self._batch = caller.batch() if caller.batch else ""
        self._reading_seconds = caller.reading_seconds
        self._started = _process_start()
        for breach in list(refusals)[:-_MOST_BREACHES]:
            del refusals[breach]

    def is_knowing(self, breach: str) -> bool:
        refusal = self._refusals.get(self._agent + breach)
        if refusal is None:
            return False
        if self._call in refusal["refused"] or self._batch in refusal["batches"]:
            return False
        if 0 <= time.time() - refusal["at"] < self._reading_seconds:
            return False
        # A process answers one call at a time. Two that overlap in time answer parallel calls.
        return bool(refusal["process"] == os.getpid() or refusal["at"] < self._started)

    def refuse(self, breach: str) -> bool:
        """Record a refusal. Return False if the hook has fired for this call before."""
        first = {"at": time.time(), "process": os.getpid(), "refused": [], "batches": [], "passed": []}
        refusal = self._refusals.setdefault(self._agent + breach, first)
        _add(refusal["batches"], self._batch)
        return _add(refusal["refused"], self._call)

    def let_through(self, breach: str) -> bool:
        """Record an override. Return False if the hook has fired for this call before."""
        return _add(self._refusals[self._agent + breach]["passed"], self._call)


def _add(names: list[str], name: str) -> bool:
    """Add a name, unless it is empty. Return whether it was not there."""
    if name in names:
        return False
    if name:
        names.append(name)
        del names[:-_MOST_CALLS]
    return True


def _process_start() -> float:
    """Return the latest time at which the client can have started this hook."""
    age = time.process_time()
    try:
        with open("/proc/self/stat", "rb") as file:
            tick = int(file.read().rpartition(b")")[2].split()[19])
        if tick:
            age = max(age, time.clock_gettime(time.CLOCK_BOOTTIME) - (tick + 1) / os.sysconf("SC_CLK_TCK"))
    except (OSError, ValueError, IndexError, AttributeError):
        pass  # not Linux, so the time spent waiting for the processor is not known
    return time.time() - age
