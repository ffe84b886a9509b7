"""What Chain Hub already did with the captures in its archives. Its own files are only ever read."""

import os
import re
from functools import cached_property

from hub.errors import HubError
from hub.home import destinations, layout
from hub.home.files import read_json
from hub.home.text import folded
from hub.inbox.record import Capture
from hub.knowledge.bullets import hand_written
from hub.pipeline.proposals.snapshot import Snapshot

_ARCHIVE_NAME = re.compile(r"\d{4}-\d\d-\d\dT\d{4}Z")  # as Chain Hub names its archives


class ChainHubHistory:
    def __init__(self, now: Snapshot) -> None:
        self._now = now
        self._written: dict[str, set[str]] = {}

    def was_applied(self, archive: str, capture: Capture) -> bool:
        if not _ARCHIVE_NAME.fullmatch(archive):
            return False
        file = self._file(capture)
        if file not in self._written:
            try:
                self._written[file] = _lessons(self._now.text(file) or "")
            except HubError:
                self._written[file] = set()
        return not self._written[file].isdisjoint(_forms(capture))

    def was_rejected(self, archive: str, capture: Capture) -> bool:
        if not _ARCHIVE_NAME.fullmatch(archive):
            return False
        rejected = self._rejected.get(self._file(capture), set())
        return not rejected.isdisjoint(_forms(capture))

    def _file(self, capture: Capture) -> str:
        return self._now.assets.lesson_file(self._now.assets.named(capture["skill_slug"]))

    @cached_property
    def _rejected(self) -> dict[str, set[str]]:
        lessons: dict[str, set[str]] = {}
        folder = layout.CHAIN_HUB_PROPOSALS.path(self._now.home)
        for name in ("proposals.json", "archived_proposals.json"):
            for old in read_json(os.path.join(folder, name), []):
                if isinstance(old, dict) and old.get("status") == "rejected":
                    file = str(old.get("target_path"))
                    lessons.setdefault(file, set()).update(_lessons(str(old.get("content"))))
        return lessons


def _lessons(text: str) -> set[str]:
    return {folded(bullet.rule) for bullet in hand_written(text, destinations.HUB.heading)}


def _forms(capture: Capture) -> set[str]:
    """Return how Chain Hub may have written a summary: it kept the first line, up to three dashes."""
    first_line = capture["summary"].strip().partition("\n")[0]
    return {folded(capture["summary"]), folded(first_line), folded(first_line.partition("---")[0])}
